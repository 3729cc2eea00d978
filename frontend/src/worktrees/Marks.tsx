import { GitBranch, GitPullRequest } from "lucide-react";
import { Link } from "../markdown/Markdown";
import type { Session } from "../protocol.gen";

/** The link comes from a program's output or an imported file, so all but https stays text. */
export function PullRequestLink({ url }: { url: string }) {
  if (!url.startsWith("https://")) return <span className="wrap-anywhere">{url}</span>;
  const number = /\/pull\/(\d+)$/.exec(url)?.[1];
  return (
    <Link href={url}>
      <span className="inline-flex items-center gap-1 whitespace-nowrap text-accent hover:underline">
        <GitPullRequest className="size-3.5" /> Pull request {number && `#${number}`}
      </span>
    </Link>
  );
}

/** What follows the folder in the title bar of a session that has a worktree. */
export function WorktreeMark({ session: { worktree, checkout } }: { session: Session }) {
  if (!worktree) return null;
  // The agent may have switched to another.
  const branch = checkout?.branch || worktree.branch;
  return (
    <span title={`In its own worktree, on ${branch}, from ${worktree.base}`} className="ml-1">
      <GitBranch role="img" aria-label="In a worktree, on the branch" className="mr-1 inline size-3.5 align-[-2px]" />
      {branch}
    </span>
  );
}
