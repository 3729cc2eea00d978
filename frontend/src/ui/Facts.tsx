import type { ReactNode } from "react";

/** Names beside their values. One without a value is left out. */
export function Facts({ of, className }: { of: Record<string, ReactNode>; className: string }) {
  return (
    <dl className={className}>
      {Object.entries(of).map(
        ([name, value]) =>
          value && (
            <div key={name} className="flex gap-2">
              <dt className="w-[84px] shrink-0 text-dim">{name}</dt>
              <dd className="min-w-0 wrap-anywhere">{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
