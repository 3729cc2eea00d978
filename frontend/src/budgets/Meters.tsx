import type { BudgetResult } from "../protocol.gen";
import { formats } from "./amounts";

/** How much of each limit is used. */
export function Meters({ of: { limits, spent, warnings } }: { of: BudgetResult }) {
  return (
    <>
      {(["cost", "tokens", "seconds"] as const).map((part) => {
        const [limit, used] = [limits[part], spent[part] ?? 0];
        if (!limit) return null;
        const share = Math.min(used / limit, 1);
        return (
          <div key={part} className="space-y-1">
            <p className="tabular-nums">
              {formats[part](used)} <span className="text-dim">of {formats[part](limit)}</span>
            </p>
            <div aria-hidden className="h-1 rounded-full bg-line">
              <div
                className={`h-full rounded-full ${share >= 0.9 ? "bg-need" : "bg-accent"}`}
                style={{ width: `${100 * share}%` }}
              />
            </div>
          </div>
        );
      })}
      {warnings.map((warning) => (
        <p key={warning} className="text-xs text-need">
          {warning}
        </p>
      ))}
    </>
  );
}
