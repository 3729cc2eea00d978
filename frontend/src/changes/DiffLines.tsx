import { ChevronDown, ChevronsUpDown, ChevronUp, Plus } from "lucide-react";
import type { ComponentProps } from "react";
import { Code } from "../files/Code";
import type { Colored } from "../files/colors";
import { plural } from "../ui/format";
import type { Line } from "./patch";
import { changedWords } from "./words";

const looks = {
  add: { row: "bg-add", word: "rounded-xs bg-ok/25", sign: "+" },
  del: { row: "bg-del", word: "rounded-xs bg-bad/25", sign: "−" },
  same: { row: "", word: "", sign: "" },
};

function marksOf({ kind, text, partner }: Line) {
  if (!partner) return [];
  return kind === "del" ? changedWords(text, partner.text)[0] : changedWords(partner.text, text)[1];
}

interface CellProps {
  line?: Line;
  number?: number;
  colors?: Colored[];
  /** Makes its gutter a button, with which to comment. */
  comment?: ComponentProps<"button">;
}

/** One line of a diff. Without a line it is the blank beside one. */
export function Cell({ line, number, colors, comment }: CellProps) {
  if (!line) return <div className="min-w-0 flex-1 bg-sunk" />;
  const look = looks[line.kind];
  return (
    <div className={`group relative flex min-w-0 flex-1 ${look.row}`}>
      <span className="min-w-10 shrink-0 pl-2 text-right text-dim select-none">{number}</span>
      <span className="w-7 shrink-0 text-center select-none">{look.sign}</span>
      <span className="min-w-0 pr-3">
        <Code text={line.text} colors={colors} marks={marksOf(line)} markClass={look.word} />
        {line.unended && line.kind !== "same" && (
          <span className="ml-2 font-sans text-xs text-dim select-none">No line break at the end</span>
        )}
      </span>
      {comment && (
        <button
          type="button"
          className="group/gutter absolute inset-y-0 left-0 flex w-[68px] justify-end pt-0.5 pr-1.5"
          {...comment}
        >
          <Plus className="invisible size-4 rounded bg-accent p-px text-on-accent group-hover:visible group-focus-visible/gutter:visible" />
        </button>
      )}
    </div>
  );
}

const atOnce = 20;

interface GapProps {
  from: number;
  to?: number;
  /** Absent if the lines cannot be read. */
  onOpen?(from: number, to: number): void;
}

/** Unchanged lines that are hidden. */
export function Gap({ from, to, onOpen }: GapProps) {
  const count = to === undefined ? undefined : to - from + 1;
  const hidden = count === undefined ? "the rest" : plural(count, "unchanged line");
  const many = count === undefined || count > atOnce;
  const look = "flex items-center gap-1 px-2 py-0.5 hover:text-text";
  return (
    <div className="flex items-center border-y bg-sunk pl-2 font-sans text-xs text-dim">
      {onOpen ? (
        <button type="button" className={look} onClick={() => onOpen(from, to ?? Number.POSITIVE_INFINITY)}>
          <ChevronsUpDown /> Show {hidden}
        </button>
      ) : (
        <span className="px-2 py-0.5">{count === undefined ? "⋯" : hidden}</span>
      )}
      {onOpen && many && from > 1 && (
        <button type="button" className={look} onClick={() => onOpen(from, from + atOnce - 1)}>
          <ChevronDown /> Next {atOnce}
        </button>
      )}
      {onOpen && many && to !== undefined && (
        <button type="button" className={look} onClick={() => onOpen(to - atOnce + 1, to)}>
          <ChevronUp /> Last {atOnce}
        </button>
      )}
    </div>
  );
}
