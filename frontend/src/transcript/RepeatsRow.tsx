import { ChevronRight } from "lucide-react";
import type { Entry } from "../protocol.gen";
import { Problem } from "../ui/Problem";
import { ToolLine } from "./EntryRow";

interface Props {
  /** The first of them. */
  entry: Entry;
  count: number;
  workspace?: string;
  unfolded: boolean;
  onToggle(): void;
}

/** Stands for several equal calls or errors. When it is unfolded, they are the rows that follow. */
export function RepeatsRow({ entry, count, workspace, unfolded, onToggle }: Props) {
  return (
    <div className="pointer-events-auto">
      {!entry.tool && !unfolded && (
        <div className="pt-2 pb-1">
          <Problem quiet message={entry.text} />
        </div>
      )}
      <button
        type="button"
        data-fold
        aria-expanded={unfolded}
        className="flex w-full items-center gap-2 rounded py-[3px] text-left text-dim hover:text-text"
        onClick={onToggle}
      >
        <ChevronRight className={`size-3.5 transition-transform ${unfolded ? "rotate-90" : ""}`} />
        {entry.tool ? (
          <ToolLine entry={entry} tool={entry.tool} workspace={workspace} times={count} />
        ) : (
          `This error came ${count} times`
        )}
      </button>
    </div>
  );
}
