import type { Amounts, Budget } from "../protocol.gen";
import { cost, tokens } from "../ui/format";

/** A budget as it is typed. An empty part is the machine's default. */
export type Typed = Record<keyof Budget, string>;

export const typedOf = ({ cost, tokens, time }: Budget = {}): Typed => ({
  cost: String(cost ?? ""),
  tokens: String(tokens ?? ""),
  time: time ?? "",
});

/** A comma is taken only between thousands, since 7,50 may mean 7.50. */
const number = /^(\d+|\d{1,3}(?:,\d{3})+)?(\.\d+)?([km]?)$/;

function amountOf(typed: string, example: string) {
  const text = typed.toLowerCase().replace(/^\s*\$|\s/g, "");
  if (!text) return undefined;
  const [, whole = "", fraction = "", suffix = ""] = number.exec(text) ?? [];
  if (!whole && !fraction) throw new Error(`“${typed}” is not an amount. Write one such as ${example}.`);
  return Number(whole.replaceAll(",", "") + fraction) * ({ k: 1e3, m: 1e6 }[suffix] ?? 1);
}

/** Throws for a part that is no amount. The machine checks the time. With nothing typed, there is no budget to send. */
export function budgetOf(typed: Typed): Budget | undefined {
  if (Object.values(typed).every((part) => !part.trim())) return undefined;
  const count = amountOf(typed.tokens, "500k");
  return {
    cost: amountOf(typed.cost, "7.50"),
    tokens: count && Math.ceil(count),
    time: typed.time.replace(/\s/g, "").toLowerCase() || undefined,
  };
}

export function lengthOf(seconds: number) {
  if (seconds < 60) return `${Math.round(seconds)}s`;
  const minutes = Math.floor(seconds / 60);
  const parts = [minutes >= 60 && `${Math.floor(minutes / 60)}h`, minutes % 60 > 0 && `${minutes % 60}m`];
  return parts.filter(Boolean).join("");
}

export const formats: Record<keyof Amounts, (amount: number) => string> = {
  cost: (amount) => cost({ cost: amount }) ?? "$0",
  tokens: (amount) => `${tokens(amount)} tokens`,
  seconds: lengthOf,
};

/** The limits that a budget sets, such as "$5.00, 2h". */
export function limitsOf({ cost, tokens, time }: Budget = {}) {
  const limits = [cost && formats.cost(cost), tokens && formats.tokens(tokens), /[1-9]/.test(time ?? "") && time];
  return limits.filter(Boolean).join(", ");
}
