import { useCan, useHub } from "../hub/context";
import type { Turn } from "../protocol.gen";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { complain } from "../ui/toasts";
import { restoreToDraft } from "./drafts";

/** The prompts that have not started yet. */
export function Queue({ sessionId, turns }: { sessionId: string; turns: Turn[] }) {
  const hub = useHub();
  const operator = useCan("operator");
  const queued = turns.filter(({ status }) => status === "queued");
  if (queued.length === 0) return null;

  const remove = (turnId: string) => hub.call("turn/cancel", { sessionId, turnId, onlyQueued: true });

  async function edit(turnId: string) {
    // The list may hold only the start of a long prompt.
    const { turn } = await hub.call("turn/get", { sessionId, turnId });
    if (turn.status !== "queued") throw new Error("That prompt has left the queue already.");
    await remove(turnId);
    restoreToDraft(sessionId, turn);
    document.getElementById("composer")?.focus();
  }

  return (
    <div className="text-xs">
      <ul aria-label="Queued prompts" className="max-h-36 overflow-y-auto">
        {queued.map(({ id, text, held, behavior, attachments, options }) => (
          <li key={id} className="flex min-h-7 items-center gap-2.5">
            <span className={held ? "font-medium text-need" : "text-dim"}>
              {held ? "Held" : behavior === "steer" ? "Steering" : "Queued"}
            </span>
            <span className="truncate">{text.slice(0, 300)}</span>
            {attachments && <span className="shrink-0 text-dim">{plural(attachments.length, "image")}</span>}
            {options?.profile && <span className="shrink-0 text-dim">under {options.profile}</span>}
            {operator && (
              <span className="ml-auto flex">
                <Button look="quiet" small onClick={() => edit(id).catch(complain)}>
                  Edit
                </Button>
                <Button look="quiet" small onClick={() => remove(id).catch(complain)}>
                  Remove
                </Button>
              </span>
            )}
          </li>
        ))}
      </ul>
      {operator && queued.some(({ held }) => held) && (
        <p className="flex items-center justify-between gap-3 py-0.5 text-dim">
          The turn before did not complete, so held prompts wait for you.
          <Button small className="text-text" onClick={() => hub.call("turn/release", { sessionId }).catch(complain)}>
            Release
          </Button>
        </p>
      )}
    </div>
  );
}
