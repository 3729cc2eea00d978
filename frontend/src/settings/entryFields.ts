import { isOn } from "./useConfig";

/** One of `agents`, `mcp_servers` or `profiles`, as config.yaml gives it. */
export type Entry = Record<string, unknown>;

export type EntryField = { key: string; label: string; hint?: string } & (
  | { kind: "text" | "prose" | "lines" | "pairs"; example?: string; numbers?: boolean }
  | { kind: "choice"; options: Record<string, string> }
  | { kind: "switch"; usual: boolean }
);

/** A value as its field shows it. */
export function show(field: EntryField, value: unknown) {
  if (field.kind === "switch") return String(isOn(value ?? field.usual));
  if (value === undefined || value === null) return "";
  if (field.kind === "lines" && Array.isArray(value)) return value.length > 0 ? value.join("\n") : "[]";
  if (field.kind !== "pairs") return String(value);
  return Object.entries(value)
    .map(([name, text]) => `${name}=${text ?? ""}`)
    .join("\n");
}

/** What a field says, or nothing if its key is to be left out. */
function read(field: EntryField, typed: string) {
  const text = typed.trim();
  if (field.kind === "switch") return isOn(text) === field.usual ? undefined : isOn(text);
  if (!text) return undefined;
  const lines = text.split("\n").flatMap((line) => line.trim() || []);
  if (field.kind === "lines") return text === "[]" ? [] : lines;
  if (field.kind !== "pairs") return text;
  return Object.fromEntries(lines.map((line) => pairOf(field, line)));
}

function pairOf(field: EntryField, line: string) {
  const at = line.indexOf("=");
  if (at < 1) throw new Error(`${field.label}: write each line as NAME=value.`);
  const value = line.slice(at + 1).trim();
  const isNumber = "numbers" in field && field.numbers && /^\d+(\.\d+)?$/.test(value);
  return [line.slice(0, at).trim(), isNumber ? Number(value) : value];
}

/** An entry with what was typed in its fields. The rest of it stays exactly as it was. */
export function edited(entry: Entry, fields: EntryField[], typed: Record<string, string>) {
  const next = { ...entry };
  for (const field of fields) {
    const text = typed[field.key];
    if (text === undefined || text === show(field, entry[field.key])) continue;
    next[field.key] = read(field, text);
    if (next[field.key] === undefined) delete next[field.key];
  }
  return next;
}
