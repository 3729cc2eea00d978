import { useState } from "react";
import { listChanges } from "../changes/listChanges";
import { useHub } from "../hub/context";
import { useCall, useRead } from "../hub/useCall";
import type { ChangedFile } from "../protocol.gen";
import { Counts, Diff } from "../tools/Diff";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { Visible } from "../ui/Visible";
import { Fold } from "./parts";

const atOnce = 20;
const openUpTo = 3;

/** The files that a session has changed, each opening to its diff. A few are open from the start. */
export function Files({ sessionId }: { sessionId: string }) {
  const hub = useHub();
  const [shown, setShown] = useState(atOnce);
  const { value, error } = useRead("changes/list", ["all", sessionId], () => listChanges(hub, { sessionId }));
  if (!value) return <Unread error={error} />;
  const { files, total } = value;
  return (
    <ul className="divide-y">
      {files.slice(0, shown).map((file) => (
        <Fold
          key={file.path}
          atFirst={total <= openUpTo}
          line={
            <>
              <code className="mr-auto truncate">
                <Visible>{file.oldPath ? `${file.oldPath} → ${file.path}` : file.path}</Visible>
              </code>
              {file.status !== "modified" && <span className="text-xs text-dim">{file.status}</span>}
              <Counts added={file.additions} removed={file.deletions} />
            </>
          }
        >
          {file.binary ? (
            <p className="px-3 py-2 text-dim">A binary file.</p>
          ) : (
            <Patch sessionId={sessionId} file={file} />
          )}
        </Fold>
      ))}
      {files.length === 0 && <li className="px-3 py-2 text-dim">No files have changed.</li>}
      {files.length > shown && (
        <li className="p-1">
          <Button look="quiet" small onClick={() => setShown(shown * 5)}>
            Show more of the {total.toLocaleString("en")} files
          </Button>
        </li>
      )}
    </ul>
  );
}

function Patch({ sessionId, file: { path, oldPath } }: { sessionId: string; file: ChangedFile }) {
  const { value, error } = useCall("changes/diff", { sessionId, path, oldPath });
  if (!value) return <Unread error={error} />;
  // The row above names the file already.
  const hunks = value.text.search(/^@@ /m);
  if (hunks < 0) return <p className="px-3 py-2 text-dim">No lines have changed.</p>;
  return (
    <div className="pt-1.5">
      <Diff diff={value.text.slice(hunks)} />
      {value.truncated && <p className="px-3 pb-2 text-xs text-dim">Only the first 512 KiB are shown.</p>}
    </div>
  );
}

function Unread({ error }: { error?: string }) {
  return <div className="px-3 py-2">{error ? <Problem quiet message={error} /> : <Busy>Loading…</Busy>}</div>;
}
