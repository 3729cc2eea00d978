import { Columns2, EyeOff, FileText, MessageSquarePlus, TriangleAlert, Undo2 } from "lucide-react";
import { type Ref, useId, useState } from "react";
import { flushSync } from "react-dom";
import { openFile } from "../files/FileLink";
import { useCan, useHub } from "../hub/context";
import type { ChangedFile, ChangesResult, Hunk, Session } from "../protocol.gen";
import { recall, remember } from "../storage";
import { IconButton } from "../ui/Button";
import { complain, toast } from "../ui/toasts";
import { Visible } from "../ui/Visible";
import { names } from "./actions";
import { CommentField } from "./CommentField";
import { type Anchor, keyOf, setComment, useComments } from "./comments";
import { DiffBody } from "./DiffBody";
import type { Commenting, Stepper } from "./DiffView";
import { editorsOf } from "./FileList";
import { PathActions } from "./PathActions";
import type { Line } from "./patch";
import { useByHand } from "./useByHand";
import { useViewed } from "./viewed";

interface Props {
  ref: Ref<Stepper>;
  session: Session;
  turnId?: string;
  /** The worktree inside the checkout that the file is in, if any. */
  inner?: string;
  changes: ChangesResult;
  file: ChangedFile;
  running: boolean;
}

const placeOf = ({ line, removed }: Anchor) => (!line ? "the file" : `${removed ? "removed " : ""}line ${line}`);

/** One file's diff, which an operator can comment on, mark as viewed and discard. */
export function FileDiff({ ref, session, turnId, inner, changes, file, running }: Props) {
  const hub = useHub();
  const operator = useCan("operator") && !session.trashedAt;
  const discardable = useByHand(session) && !running && !inner && !file.unrecorded;
  const id = useId();
  const sessionId = session.id;
  const { path, oldPath, version } = file;
  const commented = inner ? `${inner}/${path}` : path;
  const texts = new Map(useComments(sessionId).comments.map((comment) => [keyOf(comment), comment.text]));
  const [writing, setWriting] = useState<string>();
  const [sideBySide, setSideBySide] = useState(() => recall<boolean>("sideBySide") ?? false);
  const viewed = useViewed(sessionId);
  const others = editorsOf(changes.alsoEditedBy, path);

  const idOf = (anchor: Anchor, part: "button" | "field") => `${id}${part} ${placeOf(anchor)}`.replaceAll(" ", "-");
  const focus = (anchor: Anchor, part: "button" | "field") => document.getElementById(idOf(anchor, part))?.focus();
  function write(anchor: Anchor) {
    flushSync(() => setWriting(keyOf(anchor)));
    focus(anchor, "field");
  }
  const field = (anchor: Anchor) =>
    (texts.has(keyOf(anchor)) || writing === keyOf(anchor)) && (
      <CommentField
        key={keyOf(anchor)}
        id={idOf(anchor, "field")}
        label={`Your comment on ${placeOf(anchor)}`}
        text={texts.get(keyOf(anchor)) ?? ""}
        onChange={(text) => setComment(sessionId, anchor, text)}
        onFocus={() => setWriting(keyOf(anchor))}
        onDone={() => {
          focus(anchor, "button");
          setWriting(undefined);
        }}
      />
    );
  const anchorOf = (line: Line): Anchor => ({
    path: commented,
    line: line.new ?? line.old,
    removed: line.kind === "del",
    code: line.text.slice(0, 2000),
  });
  const commenting: Commenting = {
    idOf: (line) => idOf(anchorOf(line), "button"),
    labelOf: (line) => `Comment on ${placeOf(anchorOf(line))}`,
    write: (line) => write(anchorOf(line)),
    fieldOf: (line) => field(anchorOf(line)),
  };

  async function discard(hunk?: Hunk) {
    const { discardId } = await hub.call("changes/discard", { sessionId, turnId, path, oldPath, version, hunk });
    const undo = () => hub.call("changes/undoDiscard", { sessionId, discardId });
    toast(hunk ? "That change was discarded." : `The changes to ${path} were discarded.`, undo);
  }
  function toggleLayout() {
    remember("sideBySide", !sideBySide);
    setSideBySide(!sideBySide);
  }

  const twoSided = !file.binary && (file.status === "modified" || file.status === "renamed");
  return (
    <section aria-label="Diff" className="flex min-h-0 min-w-0 flex-1 flex-col border-t @4xl:border-t-0 @4xl:border-l">
      <div className="flex min-h-10 shrink-0 flex-wrap items-center justify-end border-b bg-sunk pr-3 pl-4">
        <h3 className="min-w-32 flex-1 py-1.5 font-mono text-[12.5px] wrap-anywhere">
          <Visible>{oldPath ? `${oldPath} → ${path}` : path}</Visible>
        </h3>
        <label className="flex cursor-pointer items-center gap-1.5 px-2 text-xs text-dim">
          <input type="checkbox" checked={viewed.has(file)} onChange={() => viewed.toggle(file)} /> Viewed
        </label>
        {twoSided && (
          <IconButton icon={Columns2} label="Side by side" aria-pressed={sideBySide} onClick={toggleLayout} />
        )}
        {operator && (
          <IconButton
            id={idOf({ path: commented }, "button")}
            icon={MessageSquarePlus}
            label="Comment on the file"
            onClick={() => write({ path: commented })}
          />
        )}
        {discardable && (
          <IconButton icon={Undo2} label="Discard the file’s changes" onClick={() => discard().catch(complain)} />
        )}
        {operator && file.status !== "deleted" && !path.startsWith('"') && (
          <IconButton
            icon={FileText}
            label="Read the whole file"
            onClick={() => openFile(sessionId, `${changes.root}/${path}`)}
          />
        )}
        <PathActions folder={changes.root} path={path} gone={file.status === "deleted"} />
      </div>
      {others && (
        <p className="flex shrink-0 gap-2 border-b bg-need-bg px-4 py-2 text-xs wrap-anywhere">
          <TriangleAlert className="text-need" /> Also edited by {names(others)}, in this same checkout.
        </p>
      )}
      {file.ignored && (
        <p className="flex shrink-0 gap-2 border-b px-4 py-2 text-xs text-dim">
          <EyeOff /> Git ignores this file, so no commit takes it.
        </p>
      )}
      {operator && field({ path: commented })}
      <DiffBody
        ref={ref}
        of={{ sessionId, turnId, inner }}
        file={file}
        sideBySide={sideBySide && twoSided}
        commenting={operator ? commenting : undefined}
        onDiscard={discardable && twoSided ? (hunk) => discard(hunk).catch(complain) : undefined}
      />
    </section>
  );
}
