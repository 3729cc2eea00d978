import { GitBranch } from "lucide-react";
import { useHub } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { BranchStatus, Session } from "../protocol.gen";
import { show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { PullRequestLink } from "../worktrees/Marks";
import { useByHand } from "./useByHand";

function progress({ commit, dirty, own, ahead, behind, upstream, remotes }: BranchStatus) {
  const parts = [
    own > 0 ? `${plural(own, "file")} to commit` : "Nothing to commit",
    dirty > own && `${plural(dirty - own, "other change")}`,
    remotes.length === 0
      ? "no remote"
      : ahead > 0
        ? `${plural(ahead, "commit")} to push`
        : commit && own === 0 && (upstream ? "all pushed" : "not pushed"),
    behind > 0 && `${behind} behind ${upstream}`,
  ];
  return parts.filter(Boolean).join(" · ");
}

/** How far the work has come, and the next steps. Outside a repository there are none. */
export function Finish({ session, stage, running }: { session: Session; stage: string; running: boolean }) {
  const hub = useHub();
  const byHand = useByHand(session);
  const sessionId = session.id;
  const { value: status, error } = useCall("git/status", { sessionId }, { stage });
  const branchState = JSON.stringify([stage, status?.commit, status?.ahead, status?.upstream, status?.remotes]);
  const push = useAction(() => hub.call("git/push", { sessionId }), branchState);
  if (!status || error) return null;

  const { branch, commit, dirty, own, merging, ahead, upstream, remotes, gh } = status;
  const unpushed = ahead > 0 || !upstream;
  const step = (barred: string | false) => {
    const why = running ? "This waits for the turn to end" : barred;
    return { small: true, disabled: Boolean(why) || push.busy, title: why || undefined };
  };
  const open = (kind: "commit" | "pullRequest" | "merge") => () => show({ kind, hub, session });
  const noBranch = (!branch && "The head is detached: make a branch first") || (!commit && "Commit first");
  return (
    <section aria-label="Finish" className="shrink-0 space-y-2.5 border-t p-3">
      <div className="flex flex-wrap items-center justify-between gap-x-3 gap-y-1 px-1 text-xs">
        <span className="flex min-w-0 items-center gap-1.5">
          <GitBranch role="img" aria-label="On the branch" className="size-3.5 text-dim" />
          <span className="truncate">{branch || `Detached at ${commit.slice(0, 8)}`}</span>
        </span>
        <span role="status" className="text-dim">
          {progress(status)}
        </span>
      </div>
      {push.error && (
        <div className="max-h-48 overflow-y-auto">
          <Problem message={push.error} />
        </div>
      )}
      <div className="flex flex-wrap items-center gap-2 empty:hidden">
        {byHand && (
          <>
            <Button {...step(dirty === 0 && !merging && "There is nothing to commit")} onClick={open("commit")}>
              Commit…
            </Button>
            {remotes.length > 0 && (
              <Button {...step(noBranch || (!unpushed && "There is nothing to push"))} onClick={push.run}>
                {push.busy ? "Pushing…" : "Push"}
              </Button>
            )}
            {gh && remotes.length > 0 && (
              <Button {...step(noBranch || (unpushed && "Push first"))} onClick={open("pullRequest")}>
                Pull request…
              </Button>
            )}
            {session.worktree && (
              <Button {...step(noBranch || (own > 0 && "Commit first"))} onClick={open("merge")}>
                Merge…
              </Button>
            )}
          </>
        )}
        {session.pullRequest && (
          <span className="ml-auto px-1 text-xs">
            <PullRequestLink url={session.pullRequest} />
          </span>
        )}
      </div>
    </section>
  );
}
