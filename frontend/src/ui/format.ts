import type { Session, Usage } from "../protocol.gen";

export const plural = (count: number, noun: string) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;

export const nameOf = (session?: Session) => session?.name || "New session";

/** An age that fits a list: "now", "9m", "2h", "3d". */
export function age(time: string, now: number) {
  const minutes = Math.floor((now - Date.parse(time)) / 60_000);
  if (minutes < 1) return "now";
  if (minutes < 60) return `${minutes}m`;
  return minutes < 1440 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 1440)}d`;
}

/** A length of time in words: "9 minutes". */
export function duration(milliseconds: number) {
  const seconds = Math.max(0, Math.round(milliseconds / 1000));
  if (seconds < 60) return plural(seconds, "second");
  if (seconds < 3600) return plural(Math.floor(seconds / 60), "minute");
  if (seconds < 172_800) return plural(Math.floor(seconds / 3600), "hour");
  return plural(Math.floor(seconds / 86_400), "day");
}

/** The path from a folder, or the whole path if it is not plainly inside that folder. */
export function relative(path: string, folder?: string) {
  const inside = folder && path.startsWith(folder) && /^[/\\]./.test(path.slice(folder.length));
  return inside ? path.slice(folder.length + 1) : path;
}

export function tilde(path: string, home?: string) {
  if (path === home) return "~";
  const rest = relative(path, home);
  return rest === path ? path : `~/${rest}`;
}

export function cost({ cost, estimatedCost, currency = "USD" }: Usage) {
  if (!cost) return undefined;
  const amount = cost.toFixed(cost < 0.01 ? 4 : 2);
  const about = estimatedCost ? "about " : "";
  return currency === "USD" ? `${about}$${amount}` : `${about}${amount} ${currency}`;
}

export const notional = "A notional cost is what the tokens would have cost without a subscription.";

export const contextShare = ({ contextUsed, contextSize }: Usage) =>
  contextUsed && contextSize ? `${Math.round((100 * contextUsed) / contextSize)}%` : undefined;

const short = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 });

/** A number of tokens: "950", "12.3K", "1M". */
export const tokens = (count: number) => short.format(count);

export function size(bytes: number) {
  const units = ["byte", "kilobyte", "megabyte", "gigabyte"];
  const power = Math.min(units.length - 1, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  const unitDisplay = power === 0 ? "long" : "short";
  return (bytes / 1000 ** power).toLocaleString("en", {
    style: "unit",
    unit: units[power],
    unitDisplay,
    maximumSignificantDigits: 3,
  });
}
