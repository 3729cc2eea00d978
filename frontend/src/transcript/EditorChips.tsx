import { FileCode, Files, TextSelect, TriangleAlert } from "lucide-react";
import type { EditorContext } from "../protocol.gen";
import { Chip } from "../ui/Chip";
import { plural, relative } from "../ui/format";

/** What the sender's editor showed. All of it can be read in what was sent. */
export function EditorChips({ context, workspace }: { context: EditorContext; workspace?: string }) {
  const { activeFile, openFiles = [], selection, diagnostics = [] } = context;
  const short = (path: string) => relative(path, workspace);
  const lines = [...new Set([selection?.startLine, selection?.endLine])].filter(Boolean);
  return (
    <div className="flex flex-wrap gap-1.5">
      <span className="sr-only">From the editor:</span>
      {activeFile && <Chip icon={FileCode}>{short(activeFile)}</Chip>}
      {selection && (
        <Chip icon={TextSelect} title={selection.text}>
          Selection{selection.file && selection.file !== activeFile && ` in ${short(selection.file)}`}
          {lines.length > 0 && `, ${lines.length > 1 ? "lines" : "line"} ${lines.join("–")}`}
        </Chip>
      )}
      {openFiles.length > 0 && (
        <Chip icon={Files} title={openFiles.map(short).join("\n")}>
          {plural(openFiles.length, "open file")}
        </Chip>
      )}
      {diagnostics.length > 0 && (
        <Chip icon={TriangleAlert} title={diagnostics.map(({ message }) => message).join("\n")}>
          {plural(diagnostics.length, "diagnostic")}
        </Chip>
      )}
    </div>
  );
}
