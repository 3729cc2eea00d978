import { useMemo } from "react";
import { relative } from "../ui/format";
import { Visible } from "../ui/Visible";
import { Lines, rowsOf } from "./Lines";
import { type DiffLine, parseDiff } from "./parseDiff";

const looks: Partial<Record<DiffLine["kind"], string>> = {
  add: "bg-add",
  del: "bg-del",
  gap: "text-dim",
  note: "text-dim",
};
const signs: Partial<Record<DiffLine["kind"], string>> = { add: "+", del: "−" };

export const diffRows = (diff: string) =>
  parseDiff(diff).flatMap((line) => rowsOf(line.text).map((text) => ({ ...line, text })));

export function Diff({ diff, workspace }: { diff: string; workspace?: string }) {
  const rows = useMemo(() => diffRows(diff), [diff]);
  return (
    <div className="pb-1.5">
      <Lines rows={rows}>
        {(row, at) =>
          row.kind === "file" ? (
            <div key={at} className="verbatim border-b bg-sunk px-3 py-1.5">
              <Visible>{relative(row.text, workspace)}</Visible>
            </div>
          ) : (
            <DiffRow key={at} {...row} />
          )
        }
      </Lines>
    </div>
  );
}

export function DiffRow({ kind, text, number }: DiffLine) {
  return (
    <div className={`flex pr-3 ${looks[kind] ?? ""}`}>
      <span className="min-w-10 shrink-0 pl-2 text-right text-dim select-none">{number}</span>
      <span className="w-7 shrink-0 text-center select-none">{signs[kind]}</span>
      <span className="verbatim min-w-0">
        <Visible>{text}</Visible>
      </span>
    </div>
  );
}

export function DiffCount({ diff }: { diff: string }) {
  const lines = useMemo(() => parseDiff(diff), [diff]);
  const [added, removed] = ["add", "del"].map((wanted) => lines.filter(({ kind }) => kind === wanted).length);
  return <Counts added={added} removed={removed} />;
}

export function Counts({ added, removed }: { added?: number; removed?: number }) {
  return (
    <span className="flex shrink-0 gap-1.5 text-xs">
      {Boolean(added) && <span className="text-ok">+{added}</span>}
      {Boolean(removed) && <span className="text-bad">−{removed}</span>}
    </span>
  );
}
