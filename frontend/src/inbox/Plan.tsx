import { MessageSquarePlus, X } from "lucide-react";
import { type RefObject, useEffect, useRef, useState } from "react";
import { Markdown } from "../markdown/Markdown";
import { Diff, DiffCount } from "../tools/Diff";
import { Button, IconButton } from "../ui/Button";
import { useKeys } from "../ui/keys";
import { Select } from "../ui/Select";
import { revealProse } from "../ui/text";
import type { Answer } from "./answers";
import { passages, rangeOf, selected } from "./comments";
import { Note } from "./Note";

type Comments = Pick<Answer, "comments" | "comment"> & { change(answer: Answer): void };

interface Props {
  plan: string;
  /** From the last plan, if this one revises it. */
  diff?: string;
  /** Absent for a reader who cannot comment. */
  review?: Comments;
  keys?: boolean;
}

const quoted = "verbatim line-clamp-3 border-l-2 border-accent pl-2.5 text-xs text-dim";

export function Plan({ plan, diff, review, keys }: Props) {
  const root = useRef<HTMLDivElement>(null);
  const { comments, comment: draft } = review ?? {};
  /** Whether the comment was begun here, and not in another tab or on an earlier visit. */
  const [begun, setBegun] = useState(false);
  /** Where the selection ends, within the plan. */
  const [spot, setSpot] = useState<{ left: number; top: number }>();

  useEffect(() => {
    function follow() {
      const text = root.current;
      const passage = text && selected(text);
      const end = passage && [...rangeOf(text, passage).getClientRects()].at(-1);
      const box = text?.getBoundingClientRect();
      setSpot(
        end && box
          ? { left: Math.min(end.right - box.left, box.width - 130), top: end.bottom - box.top + 4 }
          : undefined,
      );
    }
    document.addEventListener("selectionchange", follow);
    return () => document.removeEventListener("selectionchange", follow);
  }, []);

  useEffect(() => {
    const text = root.current;
    const marked = [...(comments ?? []), ...(draft ? [draft.passage] : [])];
    if (!text || marked.length === 0) return;
    CSS.highlights?.set("commented", new Highlight(...marked.map((passage) => rangeOf(text, passage))));
    return () => void CSS.highlights?.delete("commented");
  }, [comments, draft]);

  function begin() {
    if (!root.current || draft) return;
    const chosen = selected(root.current);
    const passage = chosen ?? passages(root.current)[0];
    if (passage) review?.change({ comment: { passage, picked: !chosen, text: "" } });
    setBegun(true);
    getSelection()?.removeAllRanges();
  }
  useKeys(keys && review ? { c: begin } : {});
  const button = {
    small: true,
    hint: keys ? "C" : undefined,
    onClick: begin,
    // Pressing would drop the selection before the click.
    onMouseDown: (event: { preventDefault(): void }) => event.preventDefault(),
  };

  return (
    <>
      {diff && (
        <details open>
          <summary className="bg-sunk px-3 py-1.5 text-xs text-dim hover:text-text">
            <span className="inline-flex gap-2">
              What changed since the last plan <DiffCount diff={diff} />
            </span>
          </summary>
          <Diff diff={diff.slice(diff.indexOf("@@"))} />
        </details>
      )}
      <div className="relative">
        <div ref={root} className="px-4 py-3.5">
          <Markdown>{revealProse(plan)}</Markdown>
        </div>
        {review && spot && !draft && (
          <Button {...button} className="absolute z-10 shadow-lg select-none" style={spot}>
            <MessageSquarePlus /> Comment
          </Button>
        )}
      </div>
      {review && (
        <div className="space-y-2.5 px-3 py-2">
          <ul aria-label="Your comments" className="space-y-2.5 pt-1 empty:hidden">
            {comments?.map((comment, at) => (
              <li key={`${comment.start} ${comment.text}`} className="flex gap-2">
                <div className="min-w-0 flex-1 space-y-1">
                  <p className={quoted}>{comment.quote}</p>
                  <p className="verbatim pl-3">{comment.text}</p>
                </div>
                <IconButton
                  icon={X}
                  label="Remove this comment"
                  onClick={() => review.change({ comments: comments.toSpliced(at, 1) })}
                />
              </li>
            ))}
          </ul>
          {draft ? (
            <Editor review={review} comment={draft} plan={root} focused={begun} />
          ) : (
            <div className="-ml-1 flex flex-wrap items-center gap-x-2 text-xs text-dim">
              <Button {...button} look="quiet" className="text-text">
                <MessageSquarePlus /> Comment on a part
              </Button>
              or select some text above.
            </div>
          )}
        </div>
      )}
    </>
  );
}

interface EditorProps {
  review: Comments;
  comment: NonNullable<Answer["comment"]>;
  plan: RefObject<HTMLElement | null>;
  focused: boolean;
}

function Editor({ review, comment, plan, focused }: EditorProps) {
  const { passage, picked } = comment;
  const box = useRef<HTMLFieldSetElement>(null);
  const [among, setAmong] = useState(() => (plan.current ? passages(plan.current) : []));
  // After a reload, the plan is drawn together with this.
  useEffect(() => setAmong(plan.current ? passages(plan.current) : []), [plan]);
  // This runs after the note has taken the focus.
  useEffect(() => {
    if (focused) box.current?.querySelector("select")?.focus();
  }, [focused]);

  function keep(text: string) {
    const comments = review.comments ?? [];
    const others = comments.filter((other) => other.start !== passage.start || other.text !== text);
    const all = text ? [...others, { ...passage, text }].sort((a, b) => a.start - b.start) : review.comments;
    review.change({ comments: all, comment: undefined });
  }
  // Leaving keeps what was typed, as a comment that can be removed.
  const leave = () => keep(comment.text.trim());

  return (
    <fieldset
      ref={box}
      aria-label="New comment"
      className="min-w-0 space-y-2 py-1"
      onKeyDown={({ key, target }) => key === "Escape" && target instanceof HTMLSelectElement && leave()}
    >
      {picked ? (
        <Select<string>
          bare
          label="Part of the plan"
          value={String(among.findIndex(({ start, end }) => start === passage.start && end === passage.end))}
          options={Object.fromEntries(among.map(({ quote }, at) => [at, quote.slice(0, 100)]))}
          onChange={(at) => review.change({ comment: { ...comment, passage: among[Number(at)] ?? passage } })}
        />
      ) : (
        <p className={quoted}>{passage.quote}</p>
      )}
      <Note
        harmless
        label="Comment"
        action="Add comment"
        placeholder="What should change here?"
        focused={focused}
        disabled={false}
        value={comment.text}
        onChange={(text) => review.change({ comment: { ...comment, text } })}
        onCancel={leave}
        onSend={keep}
      />
    </fieldset>
  );
}
