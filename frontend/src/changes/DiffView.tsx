import { Undo2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, type Ref, useImperativeHandle, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { VList, type VListHandle } from "virtua";
import { linesOf, useColors } from "../files/colors";
import type { FileContent, FilePatch, Hunk } from "../protocol.gen";
import { Cell, Gap } from "./DiffLines";
import { type Line, layOut, parsePatch, type Row } from "./patch";

export interface Stepper {
  /** Goes to the next run of changed lines, or the one before. It reports whether there was one. */
  step(direction: 1 | -1): boolean;
}

export interface Commenting {
  /** The id of the button beside a line. */
  idOf(line: Line): string;
  labelOf(line: Line): string;
  write(line: Line): void;
  /** What stands under a line. */
  fieldOf(line: Line): ReactNode;
}

interface Props {
  ref?: Ref<Stepper>;
  path: string;
  patch: FilePatch;
  before?: FileContent;
  after?: FileContent;
  sideBySide: boolean;
  commenting?: Commenting;
  onDiscard?(hunk: Hunk): void;
}

const linesIn = (row?: Row) =>
  row?.kind === "lines" ? [...new Set([row.left, row.right])].flatMap((one) => one ?? []) : [];

/** The lines of one file's diff. */
export function DiffView({ ref, path, patch, before, after, sideBySide, commenting, onDiscard }: Props) {
  const parsed = useMemo(() => parsePatch(patch.text), [patch.text]);
  const file = useMemo(() => (after?.text === undefined ? undefined : linesOf(after.text)), [after?.text]);
  const [opened, setOpened] = useState<[number, number][]>([]);
  const rows = useMemo(
    () => layOut(parsed, { sideBySide, file, opened }, !patch.truncated),
    [parsed, sideBySide, file, opened, patch.truncated],
  );
  const oldColors = useColors(before?.text, path);
  const newColors = useColors(after?.text, path);
  const list = useRef<VListHandle>(null);
  const [wanted, setCursor] = useState(-1);
  const cursor = rows[wanted]?.kind === "lines" ? wanted : rows.findIndex(({ kind }) => kind === "lines");

  const nearest = (direction: 1 | -1, from: number, fits: (row: Row) => unknown) =>
    direction > 0
      ? rows.findIndex((row, at) => at > from && fits(row))
      : rows.findLastIndex((row, at) => at < from && fits(row));

  useImperativeHandle(ref, () => ({
    step(direction) {
      const to = nearest(direction, wanted, (row) => row.kind === "lines" && row.hunk);
      if (to < 0) return false;
      setCursor(to);
      list.current?.scrollToIndex(to, { align: "center" });
      return true;
    },
  }));

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "ArrowDown" && event.key !== "ArrowUp") return;
    event.preventDefault();
    const to = nearest(event.key === "ArrowDown" ? 1 : -1, cursor, ({ kind }) => kind === "lines");
    const line = linesIn(rows[to]).at(-1);
    if (!line || !commenting) return;
    flushSync(() => setCursor(to));
    document.getElementById(commenting.idOf(line))?.focus();
  }

  function cell(line: Line | undefined, side: "old" | "new", at: number) {
    const number = line?.[side];
    // An unchanged line is commented on by its new number.
    const commented = line && (side === "new" || line.kind === "del") ? line : undefined;
    const comment = commenting &&
      commented && {
        id: commenting.idOf(commented),
        "aria-label": commenting.labelOf(commented),
        tabIndex: at === cursor ? 0 : -1,
        onKeyDown,
        onClick() {
          setCursor(at);
          commenting.write(commented);
        },
      };
    const colors = (side === "old" ? oldColors : newColors)?.[(number ?? 0) - 1];
    return <Cell line={line} number={number} colors={colors} comment={comment} />;
  }

  function render(row: Row, at: number) {
    if (row.kind === "note") {
      return (
        <p key={row.text} className="px-4 text-dim">
          {row.text}
        </p>
      );
    }
    if (row.kind === "gap") {
      const readable = file && row.from <= file.length;
      const open = (from: number, to: number) => setOpened([...opened, [from, to]]);
      return <Gap key={`gap ${row.from}`} from={row.from} to={row.to} onOpen={readable ? open : undefined} />;
    }
    const { left, right, hunk } = row;
    return (
      <div key={`${at} ${left?.old} ${right?.new}`}>
        <div
          aria-current={(at === wanted && Boolean(hunk)) || undefined}
          className="group/row relative flex divide-x after:absolute after:inset-y-0 after:left-0 aria-[current]:after:border-l-[3px] aria-[current]:after:border-accent"
        >
          {(sideBySide || !right) && cell(left, "old", at)}
          {(sideBySide || right) && cell(right, "new", at)}
          {hunk && onDiscard && (
            <button
              type="button"
              aria-label={`Discard the change at line ${right?.new ?? Math.max(1, hunk.newStart)}`}
              className="absolute top-0 right-1 flex items-center gap-1 rounded border bg-raised px-1.5 font-sans text-xs leading-[18px] opacity-0 group-hover/row:opacity-100 group-aria-[current]/row:opacity-100 focus:opacity-100 pointer-coarse:opacity-100"
              onClick={() => onDiscard(hunk)}
            >
              <Undo2 className="size-3!" /> Discard
            </button>
          )}
        </div>
        {linesIn(row).map((line) => commenting?.fieldOf(line))}
      </div>
    );
  }

  return (
    <VList
      ref={list}
      tabIndex={commenting && cursor >= 0 ? -1 : 0}
      className="min-h-0 flex-1 font-mono text-[12.5px] leading-[1.6] -outline-offset-2"
      data={rows}
      keepMounted={cursor < 0 ? undefined : [cursor]}
    >
      {render}
    </VList>
  );
}
