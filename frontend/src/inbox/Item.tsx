import { type ReactNode, useEffect, useRef } from "react";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Listed } from "../hub/overview";
import { fullName } from "../teams/membership";
import { age } from "../ui/format";

interface Props extends Listed {
  label: ReactNode;
  /** When it arrived, by its machine's clock. */
  time: string;
  selected: boolean;
  onSelect(): void;
  /** A control in the margin. */
  aside?: ReactNode;
  /** Its gist. */
  children: ReactNode;
}

/** A row of the inbox. */
export function Item({ session, place, label, time, selected, onSelect, aside, children }: Props) {
  const ref = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (selected) ref.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  return (
    <li ref={ref} className="relative scroll-mb-14 border-b">
      <button
        type="button"
        aria-current={selected}
        className={`block w-full space-y-0.5 py-3 pr-5 pl-10 text-left -outline-offset-2 hover:bg-sel ${selected ? "md:bg-sel md:shadow-[inset_2px_0_var(--mark)]" : ""}`}
        onClick={onSelect}
      >
        <span className="flex gap-2 text-xs text-dim">
          {label}
          <span className="truncate">
            {useOverview((overview) => fullName(session, overview))} · {place.label}
          </span>
          {!place.reachable && <span className="rounded border px-1 leading-[14px] text-text">offline</span>}
          <span className="ml-auto">{age(time, usePageNow() - place.skew)}</span>
        </span>
        <span className="flex items-baseline gap-2">{children}</span>
      </button>
      {aside}
    </li>
  );
}
