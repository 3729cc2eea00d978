import { ChevronRight, X } from "lucide-react";
import { useState } from "react";
import { useAgentTitle, useCan, useHub } from "../hub/context";
import type { Session } from "../protocol.gen";
import { Button, IconButton } from "../ui/Button";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { clearComments, keyOf, setComment, useComments } from "./comments";

/** The comments gathered so far, including those on lines that have changed since, and the way to send them. */
export function Review({ session, running, onSent }: { session: Session; running: boolean; onSent(): void }) {
  const hub = useHub();
  const operator = useCan("operator") && !session.trashedAt;
  const agent = useAgentTitle(session.agent);
  const sessionId = session.id;
  const { comments: all, turnId } = useComments(sessionId);
  const comments = all.filter(({ text }) => text.trim());
  const [open, setOpen] = useState(false);
  const { run, busy, error } = useAction(async () => {
    await hub.insist("changes/comment", { sessionId, comments, turnId });
    clearComments(sessionId, all);
    if (running) toast("Your comments are queued behind the running turn.");
    onSent();
  });
  if (!operator || comments.length === 0) return null;
  return (
    <div className="shrink-0 space-y-2 border-t bg-side px-3 py-2">
      <div className="flex items-center justify-between gap-2">
        <Button look="quiet" small aria-expanded={open} className="-ml-1" onClick={() => setOpen(!open)}>
          <ChevronRight className={open ? "rotate-90" : ""} /> {plural(comments.length, "comment")}
        </Button>
        <Button look="main" small disabled={busy} onClick={run}>
          Send to {agent}
        </Button>
      </div>
      {open && (
        <ul aria-label="Comments" className="max-h-44 space-y-1.5 overflow-y-auto pl-1">
          {comments.map((comment) => {
            const place = comment.line ? `${comment.path}:${comment.line}` : comment.path;
            return (
              <li key={keyOf(comment)} className="flex items-start gap-2">
                <p className="verbatim min-w-0 flex-1">
                  <code className="block text-xs text-dim">{place}</code>
                  {comment.text}
                </p>
                <IconButton
                  icon={X}
                  label={`Remove the comment on ${place}`}
                  onClick={() => setComment(sessionId, comment, "")}
                />
              </li>
            );
          })}
        </ul>
      )}
      {error && <Problem message={error} />}
    </div>
  );
}
