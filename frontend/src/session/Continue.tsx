import { Play } from "lucide-react";
import { useHub } from "../hub/context";
import type { Transcript } from "../protocol.gen";
import { onlyReports } from "../schedules/reports";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { conditionOf } from "../ui/Status";
import { useAction } from "../ui/useAction";
import { OtherAccounts } from "./OtherAccounts";

/** Takes up a last turn that did not get to its end. A held session has Resume all for that. */
export function Continue({ transcript: { session, entries } }: { transcript: Transcript }) {
  const hub = useHub();
  const { turnId = "", local } = entries.at(-1) ?? {};
  const { run, busy, error } = useAction(() => hub.call("turn/continue", { sessionId: session.id, turnId }));
  const condition = conditionOf(session);
  if (onlyReports(session)) return null;
  if (session.hold && !session.member) return <OtherAccounts session={session} />;
  if ((condition !== "failed" && condition !== "interrupted") || !turnId || local || session.member) return null;
  return (
    <>
      <Button small disabled={busy} onClick={run}>
        <Play className="size-3.5" /> Continue the turn
      </Button>
      {error && <Problem message={error} />}
    </>
  );
}
