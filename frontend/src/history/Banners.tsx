import { GitFork, type LucideIcon, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useCan, useHub, useReachable } from "../hub/context";
import type { Session, Transcript } from "../protocol.gen";
import { show } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { Button } from "../ui/Button";
import { complain } from "../ui/toasts";
import { restore } from "./actions";

export const duringTurn = "The branch can be changed once the turn has ended";

/** Takes the composer's place where nothing can be sent. */
export function Banner({ icon: Icon, text, children }: { icon: LucideIcon; text: string; children: ReactNode }) {
  return (
    <div className="flex flex-wrap items-center justify-end gap-2 rounded-xl border bg-side py-2.5 pr-2.5 pl-3.5">
      <p role="status" className="flex flex-1 basis-56 gap-2">
        <Icon className="mt-[3px] text-dim" /> {text}
      </p>
      <div className="flex flex-wrap justify-end gap-2">{children}</div>
    </div>
  );
}

export function OtherBranch({
  feed,
  session,
  branch,
  running,
}: {
  feed: Feed;
  session: Session;
  branch: Transcript;
  running: boolean;
}) {
  const hub = useHub();
  const operator = useCan("operator") && !session.trashedAt;
  const reachable = useReachable();
  const entry = branch.entries.at(-1);
  return (
    <Banner icon={GitFork} text="You are reading another branch, which the agent does not see.">
      <Button small onClick={() => feed.backToActive()}>
        Back to the active branch
      </Button>
      {operator && entry && (
        <Button
          small
          look="main"
          disabled={running || !reachable}
          title={running ? duringTurn : undefined}
          onClick={() => show({ kind: "goThere", hub, session, entry })}
        >
          Continue this one…
        </Button>
      )}
    </Banner>
  );
}

export function Trashed({ session }: { session: Session }) {
  const hub = useHub();
  const operator = useCan("operator");
  const reachable = useReachable();
  return (
    <Banner icon={Trash2} text="This session is in the trash.">
      {operator && (
        <Button small look="main" disabled={!reachable} onClick={() => restore(hub, session.id).catch(complain)}>
          Restore
        </Button>
      )}
    </Banner>
  );
}
