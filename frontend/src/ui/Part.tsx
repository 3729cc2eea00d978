import type { ReactNode } from "react";
import { Advice, Problem } from "./Problem";
import { Busy } from "./Status";

export function Part(props: { title: string; about: string; action?: ReactNode; children: ReactNode }) {
  const { title, about, action, children } = props;
  return (
    <section aria-label={title} className="flex flex-col gap-3">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-2">
        <div className="min-w-0 flex-1 basis-64 wrap-anywhere">
          <h2 className="text-base font-semibold">{title}</h2>
          <p className="text-dim">
            <Advice>{about}</Advice>
          </p>
        </div>
        {action}
      </div>
      {children}
    </section>
  );
}

/** A load's failure, or that its first value is still to come. */
export function Loading({ of: { value, error, reload } }: { of: { value?: unknown; error?: string; reload(): void } }) {
  if (!error) return !value && <Busy>Loading…</Busy>;
  return <Problem message={error} retry={reload} />;
}

/** Stands in for an empty list, and says how to fill it. */
export function Blank({ example, children }: { example?: string; children: string }) {
  return (
    <div className="space-y-2 rounded-lg bg-sunk px-4 py-3 text-dim wrap-anywhere">
      <p>
        <Advice>{children}</Advice>
      </p>
      {example && <pre className="verbatim text-text">{example}</pre>}
    </div>
  );
}
