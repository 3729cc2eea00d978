import { useMemo, useState } from "react";
import { useCan, useHub, useReachable } from "../hub/context";
import { useLoad } from "../hub/useLoad";
import type { Interaction } from "../protocol.gen";
import { Button } from "../ui/Button";
import { complain, toast } from "../ui/toasts";
import { Card } from "./Card";
import { useSettled } from "./useSettled";

/** The cards of one session, and one answer for all the approvals among them. */
export function Cards({ sessionId, interactions }: { sessionId: string; interactions: Interaction[] }) {
  const approvals = interactions.filter(({ kind }) => kind === "approval");
  const operator = useCan("operator", sessionId);
  return (
    <div className="space-y-3">
      {interactions.map((interaction) => (
        <Card key={interaction.id} interaction={interaction} />
      ))}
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
  const blobIds = approvals.flatMap(({ tool }) => Object.values(tool?.truncated ?? {})).join();
  const load = useMemo(
    () => (blobIds ? () => Promise.all(blobIds.split(",").map((id) => hub.blobs.get(id))) : undefined),
    [hub, blobIds],
  );
  const whole = Boolean(useLoad(load).value) || !load;
  const { ref, settled, guard } = useSettled(`${interactionIds} ${whole}`);

  const answer = (decision: "approve" | "reject") =>
    guard(async () => {
      setSending(true);
      try {
        const { count } = await hub.call("interaction/resolveAll", { sessionId, decision, interactionIds });
        const missed = interactionIds.length - count;
        if (missed > 0) toast(`${missed} of the ${interactionIds.length} had been decided already.`);
      } catch (error) {
        complain(error);
      }
      setSending(false);
    });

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
