import { GitMerge, GitPullRequest, GitPullRequestClosed, GitPullRequestDraft } from "lucide-react";
import type { Session } from "../protocol.gen";
import { togglePanel } from "../shell/navigation";
import { Button } from "../ui/Button";
import { lookOf, numberOf, standing } from "./wording";

const icons = { open: GitPullRequest, draft: GitPullRequestDraft, merged: GitMerge, closed: GitPullRequestClosed };

/** Colour alone does not say how the checks stand. */
const signs: Partial<Record<string, string>> = { passed: "✓", failed: "✕", pending: "…", unknown: "?" };

/** A session's pull request in a list. */
export function PullMark({ session }: { session: Session }) {
  const { pull } = session;
  if (!pull) return null;
  const Icon = icons[pull.state] ?? GitPullRequest;
  const label = `${numberOf(session)} ${standing(pull)}`;
  const live = pull.state === "open" || pull.state === "draft";
  return (
    <span
      role="img"
      aria-label={label}
      title={label}
      className={`flex shrink-0 items-center text-[10px] ${lookOf(pull)}`}
    >
      <Icon className="size-3" />
      {live && signs[pull.checks]}
    </span>
  );
}

/** Opens the panel, from a session's title bar. With `brief` it leaves the words out. */
export function PullButton({ session, open, brief }: { session: Session; open: boolean; brief: boolean }) {
  const { pull, pullRequest } = session;
  if (!pullRequest) return null;
  const Icon = icons[pull?.state ?? "open"] ?? GitPullRequest;
  const label = `${numberOf(session)} ${pull ? standing(pull) : ""}`.trim();
  return (
    <Button
      look="quiet"
      small
      aria-label={label}
      title="Pull request"
      aria-pressed={open}
      onClick={() => togglePanel("pull")}
    >
      <Icon className={lookOf(pull)} />
      {!brief && <span className="text-xs max-lg:hidden">{label}</span>}
    </Button>
  );
}
