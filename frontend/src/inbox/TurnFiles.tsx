import { useState } from "react";
import { DiffBody } from "../changes/DiffBody";
import { FileList, Totals } from "../changes/FileList";
import { listChanges } from "../changes/listChanges";
import { useHub } from "../hub/context";
import { useRead } from "../hub/useCall";
import type { ChangedFile } from "../protocol.gen";
import { Advice } from "../ui/Problem";
import { Busy } from "../ui/Status";

/** A diff is a list that fills the room which it is given. This guesses what it needs, with a few unchanged lines. */
const diffHeight = ({ binary, status, additions, deletions }: ChangedFile) =>
  binary ? 320 : Math.min(420, 22 * (additions + deletions + (status === "added" || status === "deleted" ? 2 : 7)));

/** The files that one turn changed. Each opens to its diff. */
export function TurnFiles(which: { sessionId: string; turnId: string }) {
  const hub = useHub();
  const [path, setPath] = useState<string>();
  const { value: changes, error } = useRead("changes/list", ["turn", which], () => listChanges(hub, which));
  if (!changes || changes.files.length === 0) {
    return (
      <div className="px-4 py-2.5 text-xs text-dim wrap-anywhere">
        {changes ? "This turn changed no file." : error ? <Advice>{error}</Advice> : <Busy>Reading the files…</Busy>}
      </div>
    );
  }
  const file = changes.files.find((one) => one.path === path);
  return (
    <section aria-label="What it changed">
      <div className="flex max-h-72 flex-col pb-2">
        <Totals changes={changes} viewed={0} />
        <FileList changes={changes} chosen={file} isViewed={() => false} onChoose={setPath} />
      </div>
      {file && (
        <div className="flex flex-col border-t" style={{ height: diffHeight(file) }}>
          <DiffBody key={path} of={which} file={file} sideBySide={false} />
        </div>
      )}
    </section>
  );
}
