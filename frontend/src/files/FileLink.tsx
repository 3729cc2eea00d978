import { createContext, type ReactNode, useContext } from "react";
import { useNavigation } from "../shell/navigation";

/** The session whose files the paths beneath lead to. It is absent where this device cannot read them. */
export const FilesOf = createContext<string | undefined>(undefined);

export const openFile = (sessionId: string, path: string, line?: number) =>
  useNavigation.setState({ panel: "files", file: { sessionId, path, line } });

const place = /^(?:file:\/\/)?([^:#]+?|[a-z]:[^:#]+?)(?:(?::|#L)(\d+)(?:[-:C]L?\d+)*)?$/i;
const usualExtension = /\.(c|cpp|cs|css|go|h|html|java|jsx?|json|kt|md|php|py|rb|rs|sh|sql|swift|toml|tsx?|txt|ya?ml)$/;

/** The file and the line that a text names, if it reads as a path and not as code. */
export function placeIn(text: string) {
  const [, path, line] = place.exec(text) ?? [];
  if (!path || !/^[\p{L}\p{N}_./\\@:+[\]-]+$/u.test(path)) return undefined;
  const isPath = usualExtension.test(path) || (/[/\\]/.test(path) && /\.[a-z]\w*$/i.test(path));
  return isPath ? { path, line: line ? Number(line) : undefined } : undefined;
}

/** Opens a file beside the session, where that can be done. It is no button, whose text could not be selected. */
export function FileLink({ path, line, children }: { path: string; line?: number; children: ReactNode }) {
  const sessionId = useContext(FilesOf);
  if (!sessionId) return children;
  return (
    <a
      href={location.hash}
      title={`Open ${path}`}
      className="hover:underline"
      onClick={(event) => {
        event.preventDefault();
        openFile(sessionId, path, line);
      }}
    >
      {children}
    </a>
  );
}
