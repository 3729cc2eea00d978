import type { Decision, Tool, ToolKind } from "../protocol.gen";
import { relative } from "../ui/format";

/** What each kind of call is called before it is done, and after. */
const verbs: Partial<Record<ToolKind, [string, string]>> = {
  read: ["Read", "Read"],
  search: ["Search", "Searched"],
  edit: ["Edit", "Edited"],
  delete: ["Delete", "Deleted"],
  move: ["Move", "Moved"],
  execute: ["Run", "Ran"],
};

export const oneLine = (text: string) =>
  text
    .trim()
    .slice(0, 300)
    .replace(/\s*\n\s*/g, " ↵ ");

/** The command or the files that a call is about, if it names any. */
export function target(tool: Tool, workspace?: string) {
  if (tool.command) return oneLine(tool.command);
  if (tool.kind === "search" || !verbs[tool.kind] || !tool.paths?.length) return undefined;
  return oneLine(tool.paths.map((path) => relative(path, workspace)).join(", "));
}

/** The built-in agent's tools that their kind does not describe. One whose arguments were refused has no kind at all. */
const ownVerbs = new Map<string, [string, string]>([
  ["read", ["Read", "Read"]],
  ["write", ["Write", "Wrote"]],
  ["edit", ["Edit", "Edited"]],
  ["glob", ["Find files", "Found files"]],
  ["grep", ["Search for", "Searched for"]],
  ["bash", ["Run", "Ran"]],
  ["todo", ["Update the to-do list", "Updated the to-do list"]],
  ["ask_user", ["Ask a question", "Asked a question"]],
  ["exit_plan_mode", ["Propose a plan", "Proposed a plan"]],
]);

function ownTool(tool: Tool, workspace?: string) {
  const words = ownVerbs.get(tool.name);
  if (!words) return undefined;
  const { pattern, path, command } = Object(tool.input);
  const named = [pattern, path, command].filter((part) => typeof part === "string" && part !== ".");
  const subject = target(tool, workspace) ?? oneLine(named.map((part) => relative(part, workspace)).join(" in "));
  // An outside agent's tool may have the same name and other arguments, and paging an output names no file.
  const untold = verbs[tool.kind] && (!subject || (tool.kind === "read" && !tool.paths?.length));
  return untold ? undefined : { verbs: words, subject };
}

/** A call in one line. A `literal` subject is a command or a path, and not the agent's own title. */
export function describe(tool: Tool, decision?: Decision, workspace?: string) {
  const title = oneLine(tool.title || tool.name);
  if (decision?.kind === "plan") return { verb: "Proposed a plan", subject: "" };
  if (decision?.kind === "question") return { verb: "Asked", subject: oneLine(decision.questions?.[0]?.text ?? title) };
  if (tool.name === "team-roster" && tool.command)
    return { verb: "Asked to allow", subject: oneLine(tool.command), literal: true };
  const happened = tool.status === "completed" && (!decision || decision.status === "approved");
  const own = ownTool(tool, workspace);
  if (own) return { verb: own.verbs[Number(happened)], subject: own.subject, literal: true };
  const subject = target(tool, workspace);
  if (!subject) return { subject: title };
  const [todo, done] = verbs[tool.command ? "execute" : tool.kind] ?? [];
  return { verb: happened ? done : todo, subject, literal: true };
}

/** How a request ended, and who or what ended it. */
export function verdict(
  { kind, status, resolution }: Pick<Decision, "kind" | "status"> & Partial<Decision>,
  byMe: boolean,
) {
  if (!resolution || status === "expired") return status === "expired" ? "expired unanswered" : status;
  const { kind: decider, name } = resolution.by;
  if (kind === "purge") return decider === "person" ? `purged by ${byMe ? "you" : name}` : `purged: ${name}`;
  if (decider === "system") return `${status}: ${name}`;
  if (decider === "person") {
    const word = kind === "question" && status === "approved" ? "answered" : status;
    const then = resolution.mode ? `, then ${resolution.mode} mode` : "";
    return `${word} by ${byMe ? "you" : name}${then}`;
  }
  const word = status === "approved" ? "allowed" : "refused";
  return decider === "mode"
    ? `${word} by ${name} mode`
    : `${word} by the rule “${name?.replace(/^(allow|deny) /, "")}”`;
}
