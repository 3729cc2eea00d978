import { useCan, useHub, useReachable } from "../hub/context";
import type { Transcript } from "../protocol.gen";
import { show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { conditionOf } from "../ui/Status";
import { Continue } from "./Continue";
import { useGone } from "./useGone";

/** Says how to go on with a session that is closed, or whose last turn did not get to its end. */
export function GoOn({ transcript }: { transcript: Transcript }) {
  const { session } = transcript;
  const hub = useHub();
  const mayContinue = [useCan("operator"), useReachable()].every(Boolean);
  const gone = useGone(session, ["closed", "failed", "interrupted"].includes(conditionOf(session)));
  const closed = session.status === "closed" && `This session is ${session.archivedAt ? "archived" : "closed"}.`;

  if (gone?.reason) {
    return (
      <>
        <p className="text-dim wrap-anywhere">
          {closed} {gone.reason}.
        </p>
        <Button small onClick={() => show({ kind: "handOff", hub, session, worktree: Boolean(session.worktree) })}>
          Clone…
        </Button>
      </>
    );
  }
  return (
    <>
      {mayContinue && <Continue transcript={transcript} />}
      {closed && (
        <p className="text-dim">
          {closed} {gone && "A new message reopens it."}
        </p>
      )}
    </>
  );
}
