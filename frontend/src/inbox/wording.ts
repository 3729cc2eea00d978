import type { Interaction, Review, ToolKind, TurnStatus } from "../protocol.gen";
import { runWording } from "../teams/Request";
import { oneLine, target } from "../tools/describe";

const approvals: Partial<Record<ToolKind, [label: string, heading: string]>> = {
  execute: ["Command", "Run this command?"],
  edit: ["Edit", "Apply this edit?"],
  delete: ["Delete", "Delete this?"],
  move: ["Move", "Move this?"],
  read: ["Read", "Allow reading this?"],
  search: ["Search", "Allow this search?"],
  fetch: ["Fetch", "Fetch this from the web?"],
};

/** What a request is called in a list, what its card asks, and its gist in one line. A team run words its own. */
export function wording(
  { kind, tool, title, plan, questions, halt }: Interaction,
  workspace?: string,
  ofRun?: boolean,
) {
  if (kind === "purge") return { label: "Purge", heading: title, gist: title };
  if (kind === "plan") {
    const firstLine = /[^\s#].*/.exec(plan ?? "")?.[0];
    return { label: "Plan", heading: "Go ahead with this plan?", gist: oneLine(firstLine ?? title) };
  }
  if (halt?.reason === "loop")
    return { label: "Loop", heading: "Let it go on repeating itself?", gist: oneLine(title) };
  if (halt?.reason === "room") return { label: "Stopped", heading: "Take this work up again?", gist: oneLine(title) };
  if (halt) return { label: "Budget", heading: "Raise the budget and continue?", gist: oneLine(title) };
  if (kind === "question") {
    const heading = (questions?.length ?? 0) > 1 ? "Answer these questions" : "Answer this question";
    return { label: "Question", heading, gist: oneLine(questions?.[0]?.text ?? title) };
  }
  if (ofRun) return { ...runWording(tool), gist: oneLine(title) };
  if (tool?.host) return { label: "Host", heading: "Let the sandbox reach this host?", gist: tool.host, literal: true };
  if (tool?.outside)
    return {
      label: "Outside",
      heading: "Run this outside the sandbox, as you?",
      gist: oneLine(tool.command ?? title),
      literal: true,
    };
  const [label, heading] = (tool && approvals[tool.kind]) ?? ["Request", "Allow this?"];
  const subject = tool && target(tool, workspace);
  return { label, heading, gist: subject ?? oneLine(title), literal: Boolean(subject) };
}

export const endings: Partial<Record<TurnStatus, string>> = {
  completed: "Finished",
  failed: "Failed",
  interrupted: "Interrupted",
};

/** How a turn ended, in one line without its Markdown. */
export function gistOf({ status, reply, error }: Review, ofRun?: boolean) {
  const text = (status === "failed" && error) || reply || error || (ofRun ? "A team run" : "No reply");
  return oneLine(text.replace(/^\s*(#+|[-*>]) |\*\*|`/gm, "").replace(/\s+/g, " "));
}
