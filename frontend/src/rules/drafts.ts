import type { RuleAction, RuleParams } from "../protocol.gen";

export const kinds = { command: "Command", path: "Path", tool: "Tool", host: "Host" };

/** A rule as it is edited. */
export interface Draft {
  key: number;
  kind: keyof typeof kinds;
  text: string;
  /** What narrows a command or a path. */
  tool?: string;
}

const quote = (word: string) => (/^[\w@%+=:,./*-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`);

const piece = /'([^']*)'|"([^"]*)"|\\(.)|[^\s'"\\]/gsu;
const word = new RegExp(`(?:${piece.source})+`, "gsu");

/** Splits a command as a shell would, expanding nothing. It has no words while a quote is open. */
export function wordsOf(text: string) {
  if (text.replace(word, "").trim()) return undefined;
  return text
    .match(word)
    ?.map((one) => one.replace(piece, (plain, single, double, escaped) => single ?? double ?? escaped ?? plain));
}

export function draftOf({ command, path, tool, host }: RuleParams, key = 0): Draft {
  if (host) return { key, kind: "host", text: host };
  if (command?.length) return { key, kind: "command", text: command.map(quote).join(" "), tool };
  return path ? { key, kind: "path", text: path, tool } : { key, kind: "tool", text: tool ?? "" };
}

/** The rules that some drafts describe, or none while one of them is unfinished. */
export function rulesOf(action: RuleAction, drafts: Draft[]): RuleParams[] {
  if (drafts.some(({ kind, text }) => !text.trim() || (kind === "command" && !wordsOf(text)))) return [];
  return drafts.map(({ kind, text, tool }) => ({
    action,
    tool: tool?.trim() || undefined,
    [kind]: kind === "command" ? wordsOf(text) : text.trim(),
  }));
}

/** What a rule matches, in the hub's words: "go test", "path src/** (tool edit)". */
export function subjectOf(rule: RuleParams) {
  const { kind, text, tool } = draftOf(rule);
  return `${kind === "command" ? "" : `${kind} `}${text}${tool ? ` (tool ${tool})` : ""}`;
}
