import type { Session, Status } from "../protocol.gen";

/** A status, that an idle session's last turn did not get to its end, or that its agent waits for a place on its machine. */
type Condition = Status | "failed" | "interrupted" | "inLine";

export function conditionOf({ status, lastTurn, inLineSince }: Session): Condition {
  if (status === "working" && inLineSince) return "inLine";
  return status === "idle" && (lastTurn === "failed" || lastTurn === "interrupted") ? lastTurn : status;
}

export const statusWords: Record<Condition, string> = {
  failed: "Failed",
  interrupted: "Interrupted",
  inLine: "In line",
  idle: "Idle",
  working: "Working",
  waiting: "Needs you",
  closed: "Closed",
};

const shapes: Record<Condition, string> = {
  failed: "size-2 rounded-[1px] bg-bad",
  interrupted: "size-2 rounded-[1px] border-[1.5px] border-bad",
  inLine: "size-2.5 rounded-full border-2 border-dotted border-accent",
  idle: "size-2 rounded-full border-[1.5px] border-dim",
  working: "size-2.5 rounded-full border-2 border-accent border-r-transparent",
  waiting: "size-2 rotate-45 rounded-[1px] bg-need",
  closed: "h-[1.5px] w-2 bg-dim",
};

// The window draws without a GPU on Linux, where a list of smoothly turning rings takes a whole core.
const turn = "motion-safe:animate-[spin_1s_steps(8)_infinite]";

/** A status as a shape. It is decoration: say the status in words nearby. A `stale` one is the last known, and grey. */
export function StatusMark({ status, stale, turning }: { status: Condition; stale?: boolean; turning?: boolean }) {
  return (
    <span aria-hidden className="grid size-2.5 shrink-0 place-items-center">
      <span className={`${shapes[status]} ${stale ? "grayscale" : ""} ${turning ? turn : ""}`} />
    </span>
  );
}

export function Busy({ children }: { children: string }) {
  return (
    <span role="status" className="flex min-w-0 items-center gap-2 text-dim">
      <StatusMark status="working" turning />
      <span className="truncate">{children}</span>
    </span>
  );
}
