import { File, Folder, Maximize2, Minimize2, RefreshCw } from "lucide-react";
import { Fragment, useState } from "react";
import { VList } from "virtua";
import { PathActions } from "../changes/PathActions";
import { useHub } from "../hub/context";
import { allPages } from "../hub/pages";
import { useCall, useRead } from "../hub/useCall";
import type { PathResult, Session } from "../protocol.gen";
import { Panel } from "../session/Panel";
import { useNavigation } from "../shell/navigation";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { useDebounced } from "../ui/useDebounced";
import { Visible } from "../ui/Visible";
import { openFile } from "./FileLink";
import { FileView } from "./FileView";

/** A name that is not UTF-8 comes in quotes, which then go around the whole path. */
function join(...parts: string[]) {
  const escaped = (part: string) => /^".*\\x.*"\/?$/.test(part);
  if (!parts.some(escaped)) return parts.join("/");
  const inner = (part: string) => (escaped(part) ? part.replace(/^"|"\/?$/g, "") : JSON.stringify(part).slice(1, -1));
  return `"${parts.map(inner).join("/")}"`;
}

/** Browses a session's checkout, and shows any file of it. */
export function FilesPanel({ session, stage }: { session: Session; stage?: string }) {
  const hub = useHub();
  const sessionId = session.id;
  const wanted = useNavigation(({ file }) => (file?.sessionId === sessionId ? file : undefined));
  const path = wanted?.path;
  const [expanded, setExpanded] = useState(false);
  const [typed, setTyped] = useState("");
  async function read(): Promise<PathResult> {
    const pages = await allPages((cursor) => hub.call("workspace/read", { sessionId, path, cursor }));
    return { ...pages[0], names: pages.flatMap(({ names }) => names ?? []) };
  }
  const { value: found, error, reload } = useRead("workspace/read", ["all", sessionId, path], read, { stage });
  const open = (to: string) => {
    setTyped("");
    openFile(sessionId, to);
  };

  const tools = (
    <>
      <input
        type="search"
        aria-label="Find a file"
        placeholder="Find a file"
        className="field mr-2 py-1"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <IconButton icon={RefreshCw} label="Refresh" onClick={reload} />
      <IconButton
        icon={expanded ? Minimize2 : Maximize2}
        label={expanded ? "Shrink the panel" : "Expand the panel"}
        className="max-md:hidden"
        onClick={() => setExpanded(!expanded)}
      />
    </>
  );
  return (
    <Panel title="Files" size={expanded ? "whole" : "widest"} tools={tools}>
      {typed.trim() ? (
        <Matches sessionId={sessionId} query={typed.trim()} onOpen={open} />
      ) : error ? (
        <div className="p-3">
          <Problem message={error} retry={reload}>
            {path && (
              <Button small onClick={() => setTyped(path.replace(/^.*[/\\]/, ""))}>
                Look for that name
              </Button>
            )}
          </Problem>
        </div>
      ) : !found ? (
        <div className="m-auto">
          <Busy>Reading…</Busy>
        </div>
      ) : (
        <>
          <Trail found={found} onOpen={open} />
          {found.file ? (
            <FileView key={found.path} path={found.path} content={found.file} line={wanted?.line} />
          ) : (
            <Names
              names={found.names ?? []}
              empty="This folder is empty."
              onOpen={(name) => open(join(found.root, found.path, name))}
            />
          )}
        </>
      )}
    </Panel>
  );
}

function Trail({ found: { root, path, file }, onOpen }: { found: PathResult; onOpen(path: string): void }) {
  const names = [root.replace(/^.*[/\\]/, ""), ...(path === "." ? [] : path.split("/"))];
  return (
    <div className="flex min-h-10 shrink-0 items-center border-b bg-sunk pr-3 pl-4">
      <nav aria-label="Path" className="min-w-0 flex-1 py-1.5 font-mono text-[12.5px] wrap-anywhere">
        {names.map((name, at) => {
          const to = [root, ...names.slice(1, at + 1)].join("/");
          return at === names.length - 1 ? (
            <Visible key={to}>{name}</Visible>
          ) : (
            <Fragment key={to}>
              <button type="button" className="text-dim hover:text-text hover:underline" onClick={() => onOpen(to)}>
                <Visible>{name}</Visible>
              </button>
              <span className="px-1 text-dim">/</span>
            </Fragment>
          );
        })}
      </nav>
      {file && <PathActions folder={root} path={path} />}
    </div>
  );
}

function Matches({ sessionId, query, onOpen }: { sessionId: string; query: string; onOpen(path: string): void }) {
  const settled = useDebounced(query);
  const { value, error } = useCall("workspace/files", { sessionId, query: settled }, { keepLast: true });
  if (!value) return <div className="p-3">{error ? <Problem message={error} /> : <Busy>Looking…</Busy>}</div>;
  return <Names names={value.files} empty="No file has that in its path, unless git ignores it." onOpen={onOpen} />;
}

function Names({ names, empty, onOpen }: { names: string[]; empty: string; onOpen(name: string): void }) {
  if (names.length === 0) return <p className="m-auto p-4 text-center text-dim">{empty}</p>;
  return (
    <VList className="min-h-0 flex-1 py-2" data={names}>
      {(name: string) => (
        <div key={name} className="px-2">
          <button type="button" className="row" onClick={() => onOpen(name)}>
            {name.endsWith("/") ? <Folder className="text-dim" /> : <File className="text-dim" />}
            <span className="truncate">
              <Visible>{name.replace(/\/$/, "")}</Visible>
            </span>
          </button>
        </div>
      )}
    </VList>
  );
}
