import { useCan, useHub } from "../hub/context";
import type { Turn } from "../protocol.gen";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { complain } from "../ui/toasts";
import { readUnsent, useUnsent, writeUnsent } from "../unsent/store";
import { restoreToDraft } from "./drafts";
import { editSlot, QueueEditor, useEditedTurns } from "./QueueEditor";

const labelOf = ({ held, pausedAt, behavior }: Turn) => {
  if (held) return "Held";
  if (pausedAt) return "Paused";
  return behavior === "steer" ? "Steering" : "Queued";
};

const removedSlot = (sessionId: string) => ({ sessionId, name: "removed" });
const none: Turn[] = [];

/** The prompts that have not started yet. */
export function Queue({ sessionId, turns }: { sessionId: string; turns: Turn[] }) {
  const hub = useHub();
  const operator = useCan("operator");
  // A steer that the agent has accepted is in the transcript, and comes back here only if the turn is cut short.
  const queued = turns.filter(({ status, steeredInto }) => status === "queued" && !steeredInto);
  const edited = useEditedTurns(sessionId);
  /** Each keeps its row, so that a second click finds no other prompt under the pointer. */
  const [removed] = useUnsent(removedSlot(sessionId), none);
  function setRemoved(change: (removed: Turn[]) => Turn[]) {
    const next = change(readUnsent<Turn[]>(removedSlot(sessionId)) ?? none);
    writeUnsent(removedSlot(sessionId), next.length > 0 ? next : undefined);
  }
  const isRemoved = (id: string) => removed.some((turn) => turn.id === id);
  const rows = [...queued.filter(({ id }) => !isRemoved(id)), ...removed];
  rows.sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const orphans = edited.filter((id) => !queued.some((turn) => turn.id === id));
  if (rows.length + orphans.length === 0) return null;

  const forget = (id: string) => setRemoved((removed) => removed.filter((turn) => turn.id !== id));

  async function remove(turn: Turn) {
    await hub.call("turn/cancel", { sessionId, turnId: turn.id, onlyQueued: true });
    setRemoved((removed) => [...removed.filter(({ id }) => id !== turn.id), turn]);
  }

  async function bringBack(turnId: string) {
    // The list may hold only the start of a long prompt.
    const { turn } = await hub.call("turn/get", { sessionId, turnId });
    restoreToDraft(sessionId, turn);
    forget(turnId);
  }

  async function edit(turnId: string) {
    const { turn } = await hub.call("turn/pause", { sessionId, turnId, paused: true });
    writeUnsent(editSlot(sessionId, turnId), turn.text);
  }

  const waiting = queued.some(({ id, held, pausedAt }) => held || (pausedAt && !edited.includes(id)));
  return (
    <div className="text-xs">
      <ul aria-label="Queued prompts" className="max-h-56 overflow-y-auto">
        {rows.map((turn) => {
          const { id, text, held, attachments, options } = turn;
          if (edited.includes(id) && !orphans.includes(id))
            return <QueueEditor key={id} sessionId={sessionId} turnId={id} />;
          const gone = isRemoved(id);
          return (
            <li key={id} className="flex min-h-7 items-center gap-2.5">
              <span className={held && !gone ? "font-medium text-need" : "text-dim"}>
                {gone ? "Removed" : labelOf(turn)}
              </span>
              <span className={`truncate ${gone ? "text-dim line-through" : ""}`}>{text.slice(0, 300)}</span>
              {attachments && <span className="shrink-0 text-dim">{plural(attachments.length, "attachment")}</span>}
              {options?.profile && <span className="shrink-0 text-dim">under {options.profile}</span>}
              {operator && (
                <span className="ml-auto flex">
                  <RowButton onClick={() => (gone ? bringBack(id) : edit(id))}>
                    {gone ? "Bring back" : "Edit"}
                  </RowButton>
                  <RowButton onClick={async () => (gone ? forget(id) : remove(turn))}>
                    {gone ? "Dismiss" : "Remove"}
                  </RowButton>
                </span>
              )}
            </li>
          );
        })}
        {orphans.map((id) => (
          <QueueEditor key={id} sessionId={sessionId} turnId={id} left />
        ))}
      </ul>
      {operator && waiting && (
        <p className="flex items-center justify-between gap-3 py-0.5 text-dim">
          {queued.some(({ held }) => held)
            ? "Held prompts wait for you, because the one before was removed or did not complete."
            : "A prompt is paused, because it is being edited somewhere else."}
          <Button small className="text-text" onClick={() => hub.call("turn/release", { sessionId }).catch(complain)}>
            Release
          </Button>
        </p>
      )}
    </div>
  );
}

/** Takes a double click as one. */
function RowButton({ onClick, children }: { onClick(): Promise<unknown>; children: string }) {
  return (
    <Button look="quiet" small onClick={({ detail }) => detail < 2 && onClick().catch(complain)}>
      {children}
    </Button>
  );
}
