import {
  Bot,
  Check,
  ChevronRight,
  CircleHelp,
  type LucideIcon,
  ShieldCheck,
  Split,
  Square,
  Undo2,
  UserCheck,
  X,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useReachable } from "../hub/context";
import type { StepKind } from "../protocol.gen";
import { StatusMark } from "../ui/Status";
import type { Standing, Tried } from "./progress";

export const icons: Record<StepKind, LucideIcon> = {
  agent: Bot,
  gate: ShieldCheck,
  approval: UserCheck,
  parallel: Split,
  question: CircleHelp,
};

const looks: Record<Standing, { colour: string; icon?: LucideIcon; word?: string }> = {
  working: { colour: "text-accent", word: "working" },
  waiting: { colour: "text-need", word: "needs you" },
  stopped: { colour: "text-dim", icon: Square, word: "stopped" },
  good: { colour: "text-ok", icon: Check },
  bad: { colour: "text-bad", icon: X },
  other: { colour: "text-text", icon: Undo2 },
};

/** How an attempt stands, as a shape and a word. */
export function Outcome({ attempt: { standing, outcome, stale, kind } }: { attempt: Tried }) {
  const { colour, icon: Icon, word } = looks[standing];
  const reachable = useReachable();
  return (
    <span
      className={`flex shrink-0 items-center gap-1.5 text-xs ${stale && standing === "good" ? "text-dim" : colour}`}
    >
      {stale && (
        <span title="The files have changed since it ran" className="rounded border px-1 leading-[14px] text-text">
          stale
        </span>
      )}
      {(standing === "working" || standing === "waiting") && <StatusMark status={standing} stale={!reachable} />}
      {Icon && kind !== "question" && <Icon className={standing === "stopped" ? "size-2.5" : "size-3.5"} />}
      {word ?? outcome}
    </span>
  );
}

export function Section({ title, children }: { title: string; children: ReactNode }) {
  return (
    <section aria-label={title} className="min-w-0">
      <h2 className="mb-2 text-xs font-medium text-dim">{title}</h2>
      {children}
    </section>
  );
}

/** A row of a box that opens. Until it is pressed, it is open while `atFirst` holds. */
export function Fold({ line, atFirst, children }: { line: ReactNode; atFirst?: boolean; children: ReactNode }) {
  const [open = Boolean(atFirst), setOpen] = useState<boolean>();
  return (
    <li>
      <button
        type="button"
        aria-expanded={open}
        className="flex w-full items-center gap-2 py-2 pr-3 pl-2 text-left -outline-offset-2 hover:bg-sel max-md:py-2.5"
        onClick={() => setOpen(!open)}
      >
        <ChevronRight className={`size-3.5 text-dim transition-transform ${open ? "rotate-90" : ""}`} />
        {line}
      </button>
      {open && <div className="border-t">{children}</div>}
    </li>
  );
}
