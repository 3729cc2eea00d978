import { useRef, useState } from "react";
import { useShallow } from "zustand/shallow";
import { useCan, useHub, useHubState, useReachable } from "../hub/context";
import { useRead } from "../hub/useCall";
import type { Interaction, Verdict } from "../protocol.gen";
import { Button, Kbd } from "../ui/Button";
import { modifier } from "../ui/keys";
import { complain, toast } from "../ui/toasts";
import { onPress } from "../ui/typing";
import { asEnded, useBegunRequests } from "./answers";
import { Card } from "./Card";
import { useCardFocus } from "./useCardFocus";
import { useSettled } from "./useSettled";

/** The cards of one session, and one answer for all the approvals among them. */
export function Cards({ sessionId, interactions }: { sessionId: string; interactions: Interaction[] }) {
  const approvals = interactions.filter(({ kind }) => kind === "approval");
  const operator = useCan("operator", sessionId);
  const { pending, decided } = useHubState(useShallow(({ pending, decided }) => ({ pending, decided })));
  const unlisted = useBegunRequests()
    .filter((begun) => begun.sessionId === sessionId && !interactions.some(({ id }) => id === begun.id))
    // The hub's list may be a moment ahead of the transcript, or behind it.
    .map((begun) => pending.find(({ id }) => id === begun.id) ?? asEnded(begun, decided));
  const cards = [...interactions, ...unlisted].sort((a, b) => Date.parse(a.createdAt) - Date.parse(b.createdAt));
  const root = useRef<HTMLDivElement>(null);
  const { focusedId, triage } = useCardFocus(
    root,
    cards.map(({ id }) => id),
  );
  if (cards.length === 0) return null;
  return (
    <div ref={root} className="space-y-3">
      {cards.map((interaction) => (
        <div
          key={interaction.id}
          data-card={interaction.id}
          tabIndex={-1}
          className={`scroll-my-3 rounded-lg ${interaction.id === focusedId ? "outline-2 outline-offset-2 outline-accent" : "outline-none"}`}
        >
          <Card interaction={interaction} triage={interaction.id === focusedId ? triage : undefined} />
        </div>
      ))}
      {operator && (
        <p className="flex items-center gap-1.5 text-xs text-dim in-data-[pane=other]:invisible max-md:hidden pointer-coarse:hidden">
          <Kbd>{focusedId ? "Esc" : `${modifier} J`}</Kbd> {focusedId ? "Leave the request" : "Answer by keyboard"}
        </p>
      )}
      {operator && approvals.length > 1 && <AnswerAll sessionId={sessionId} approvals={approvals} />}
    </div>
  );
}

function AnswerAll({ sessionId, approvals }: { sessionId: string; approvals: Interaction[] }) {
  const hub = useHub();
  const [sending, setSending] = useState(false);
  const canAnswer = useReachable() && !sending;
  const interactionIds = approvals.map(({ id }) => id);

  // These are the blobs that the cards are waiting for, so each is fetched once.
  const blobIds = approvals.flatMap(({ tool }) => Object.values(tool?.truncated ?? {}));
  const read = () => Promise.all(blobIds.map((id) => hub.blobs.get(id)));
  const blobs = useRead("blob", ["several", blobIds], read, { enabled: blobIds.length > 0 });
  const whole = blobIds.length === 0 || Boolean(blobs.value);
  const { ref, settled, guard } = useSettled(`${interactionIds} ${whole}`);

  async function send(decision: Verdict) {
    setSending(true);
    try {
      const { count } = await hub.call("interaction/resolveAll", { sessionId, decision, interactionIds });
      const missed = interactionIds.length - count;
      if (missed > 0) toast(`${missed} of the ${interactionIds.length} had been decided already.`);
    } catch (error) {
      complain(error);
    }
    setSending(false);
  }
  const answer = (decision: Verdict) => guard(onPress(`all of ${sessionId}`, () => send(decision)));

  return (
    <div ref={ref} className="flex flex-wrap items-center gap-2 rounded-lg bg-need-bg px-3 py-2.5">
      <Button disabled={!canAnswer || !whole} aria-disabled={!settled} onClick={answer("approve")}>
        Approve all {approvals.length}
      </Button>
      <Button disabled={!canAnswer} aria-disabled={!settled} onClick={answer("reject")}>
        Reject all {approvals.length}
      </Button>
      <span className="pl-1 text-xs text-need">Only the approvals shown above.</span>
    </div>
  );
}
