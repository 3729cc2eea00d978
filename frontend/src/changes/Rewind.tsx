import { useState } from "react";
import { VList } from "virtua";
import { filesStay } from "../history/actions";
import { useDone } from "../history/useDone";
import { useHub } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { ChangedFile, ChangesResult, Session } from "../protocol.gen";
import { dismiss, type Target } from "../shell/navigation";
import { Text } from "../tools/Lines";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Form } from "../ui/Form";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { names, tellOfRewind } from "./actions";
import { FileLine, rowHeight } from "./FileList";
import { useByHand } from "./useByHand";

/** What a rewind to an entry, or with none an undo, would do, and what bars it. */
function usePreview(session: Session, entryId?: string) {
  const byHand = useByHand(session);
  const sessionId = session.id;
  const { value: preview, error } = useCall("rewind/preview", { sessionId, entryId });
  const barred = !byHand
    ? "This session’s profile lets no file be changed by hand."
    : preview?.total === 0
      ? preview.leftOut
        ? `What differs cannot be put back: ${names(preview.leftOut)}.`
        : "They are already as they were then."
      : preview?.sharedWith.length
        ? `This checkout is shared with ${names(preview.sharedWith)}, whose work could be undone too. Close what shares it, or fork into a new worktree.`
        : error?.replace(/\.?$/, ".");
  return { preview, barred };
}

const fates = { added: "brought back", modified: "changed", renamed: "moved back", deleted: "deleted" };

function Preview({ preview: { files, total, leftOut } }: { preview: ChangesResult }) {
  const counts = Object.entries(fates).flatMap(([wanted, fate]) => {
    const count = files.filter(({ status }) => status === wanted).length;
    return count > 0 ? `${count.toLocaleString("en")} ${fate}` : [];
  });
  return (
    <div className="box">
      <p className="border-b bg-sunk px-3 py-1.5 text-xs text-dim">
        {plural(total, "file")}: {counts.join(", ")}
        {total > files.length && ", and more"}
      </p>
      <VList
        role="list"
        aria-label="Files that would change"
        tabIndex={0}
        className="-outline-offset-2"
        style={{ height: Math.min(files.length, 6.5) * rowHeight }}
        data={files}
      >
        {(file: ChangedFile) => (
          // biome-ignore lint/a11y/useSemanticElements: the virtual list puts elements between a list and its items
          <div key={file.path} role="listitem" className="flex items-center gap-2 px-3" style={{ height: rowHeight }}>
            <FileLine file={file} />
          </div>
        )}
      </VList>
      {leftOut && (
        <p className="border-t px-3 py-1.5 text-xs text-dim wrap-anywhere">This cannot put back {names(leftOut)}.</p>
      )}
    </div>
  );
}

/** The choice to take the files along when going back to an entry, or the reason that there is none. */
export function useFilesBack(session: Session, entry: Target) {
  const { preview, barred } = usePreview(session, entry.id);
  const [wanted, setWanted] = useState(false);
  const files = wanted && !barred && Boolean(preview);
  const field = barred ? (
    <p className="text-dim wrap-anywhere">
      <span className="text-text">{filesStay}</span> {barred}
    </p>
  ) : !preview ? (
    <Busy>{`${filesStay} Seeing whether they can be…`}</Busy>
  ) : (
    <>
      <Choice label="Put the files back too" checked={files} onChange={setWanted}>
        As they were {entry.kind === "user" ? "before this message" : "at the end of that turn"}.{" "}
        {files
          ? "The present ones are recorded first, so this can be undone."
          : "Without this, files are not rolled back."}
      </Choice>
      <Preview preview={preview} />
    </>
  );
  return { files, field };
}

export function UndoRewind({ session }: { session: Session }) {
  const hub = useHub();
  const done = useDone();
  const { preview, barred } = usePreview(session);
  async function undo() {
    const { kept } = await hub.call("rewind/undo", { sessionId: session.id });
    done();
    tellOfRewind(hub, session, kept);
  }
  return (
    <Dialog title="Undo the rewind?" onClose={dismiss}>
      <Form
        action="Undo the rewind"
        doing="Putting the files back…"
        disabled={!preview || Boolean(barred)}
        onSubmit={undo}
      >
        <p className="text-dim">
          The files go back to how they were before the last rewind, and the conversation stays where it is. The present
          ones are recorded first, so this can be undone too.
        </p>
        {barred ? (
          <Problem message={barred} />
        ) : preview ? (
          <Preview preview={preview} />
        ) : (
          <Busy>Reading the files…</Busy>
        )}
      </Form>
    </Dialog>
  );
}

export function Kept({ kept }: { kept: string[] }) {
  return (
    <Dialog title={`The files are back, except for ${kept.length.toLocaleString("en")}`} onClose={dismiss}>
      <div className="space-y-4">
        <p className="text-dim">
          These were left as they are, because they were not recorded, or others have changed the same lines since.
        </p>
        <div className="box py-2">
          <Text exact>{kept.join("\n")}</Text>
        </div>
        <Button look="main" className="ml-auto flex!" onClick={dismiss}>
          Done
        </Button>
      </div>
    </Dialog>
  );
}
