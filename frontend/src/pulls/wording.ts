import type { Checks, Pull, PullComment, PullNews, Session } from "../protocol.gen";
import { plural } from "../ui/format";

export function numberOf({ pullRequest = "" }: Session) {
  const number = /\/pull\/(\d+)$/.exec(pullRequest)?.[1];
  return number ? `#${number}` : "Pull request";
}

export const stateWords: Record<Pull["state"], string> = {
  open: "Open",
  draft: "Draft",
  merged: "Merged",
  closed: "Closed",
};

export const checksWords: Record<Checks, string> = {
  unknown: "checks unknown",
  none: "no checks",
  pending: "checks running",
  passed: "checks pass",
  failed: "checks fail",
  canceled: "checks canceled",
  skipped: "checks skipped",
};

export const verdictWords: Record<NonNullable<Pull["verdict"]>, string> = {
  approved: "approved",
  changesRequested: "changes requested",
};

export const hasEnded = ({ state }: Pull) => state === "merged" || state === "closed";

/** How far it has come, in a few words. */
export function standing(pull: Pull) {
  if (hasEnded(pull) || pull.checks === "none") return pull.state;
  return pull.state === "draft" ? `draft, ${checksWords[pull.checks]}` : checksWords[pull.checks];
}

export function lookOf(pull?: Pull) {
  if (pull?.state === "merged") return "text-violet";
  if (!pull || hasEnded(pull)) return "text-dim";
  if (pull.checks === "failed") return "text-bad";
  return pull.checks === "passed" ? "text-ok" : "text-dim";
}

export const newsGist = ({ kind, gist }: PullNews) => (kind === "checkFailed" ? `${gist} failed` : gist);

export function newsCount(news: PullNews[]) {
  const failed = news.filter(({ kind }) => kind === "checkFailed").length;
  const comments = news.length - failed;
  return [failed && plural(failed, "failed check"), comments && plural(comments, "comment")].filter(Boolean).join(", ");
}

export function didWhat({ kind, verdict, replyTo }: PullComment) {
  if (verdict) return verdict === "approved" ? "approved" : "requested changes";
  if (replyTo) return "replied";
  return kind === "review" ? "reviewed" : "commented";
}
