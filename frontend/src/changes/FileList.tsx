import { Check, TriangleAlert } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef } from "react";
import { VList, type VListHandle } from "virtua";
import type { ChangedFile, ChangeStatus, ChangesResult } from "../protocol.gen";
import { Counts } from "../tools/Diff";
import { plural } from "../ui/format";
import { Visible } from "../ui/Visible";
import { names } from "./actions";

export const rowHeight = 30;

const looks: Record<ChangeStatus, string> = {
  added: "text-ok",
  deleted: "text-bad",
  modified: "text-dim",
  renamed: "text-violet",
};

/** A file's status, name and counts, for a flex row. */
export function FileLine({ file, others, note }: { file: ChangedFile; others?: string[]; note?: string }) {
  const { path, oldPath, status, binary, additions, deletions } = file;
  const cut = path.lastIndexOf("/", path.length - 2);
  const detail = oldPath ? `from ${oldPath}` : path.slice(0, Math.max(cut, 0));
  return (
    <>
      <span
        role="img"
        aria-label={status}
        title={status}
        className={`w-3 shrink-0 font-mono text-xs font-semibold uppercase ${looks[status]}`}
      >
        {status[0]}
      </span>
      <span title={path} className="min-w-0 flex-1 truncate">
        <Visible>{path.slice(cut + 1)}</Visible>{" "}
        <span className="ml-1 text-xs text-dim">
          <Visible>{detail}</Visible>
        </span>
      </span>
      {others && <TriangleAlert role="img" aria-label={`Also edited by ${names(others)}`} className="text-need" />}
      {(note || file.ignored) && <span className="shrink-0 text-xs text-dim">{note ?? "ignored"}</span>}
      {binary ? (
        <span className="text-xs text-dim">{file.unrecorded ? "not recorded" : "binary"}</span>
      ) : (
        <Counts added={additions} removed={deletions} />
      )}
    </>
  );
}

export function Totals({ changes: { files, total, base }, viewed }: { changes: ChangesResult; viewed: number }) {
  const sum = (side: "additions" | "deletions") => files.reduce((count, file) => count + file[side], 0);
  return (
    <p className="flex shrink-0 justify-between px-4 pt-3 pb-1.5 text-xs text-dim">
      <span className="truncate">
        {plural(total, "file")}
        {base && ` against ${base}`}
        {viewed > 0 && ` · ${viewed.toLocaleString("en")} viewed`}
      </span>
      <Counts added={sum("additions")} removed={sum("deletions")} />
    </p>
  );
}

interface Props {
  changes: ChangesResult;
  chosen?: ChangedFile;
  isViewed(file: ChangedFile): boolean;
  onChoose(path?: string): void;
}

export function FileList({ changes: { files, alsoEditedBy }, chosen, isViewed, onChoose }: Props) {
  const id = useId();
  const list = useRef<VListHandle>(null);
  const at = chosen ? files.indexOf(chosen) : -1;
  useEffect(() => {
    // The list shrinks when the first diff opens.
    if (at >= 0) requestAnimationFrame(() => list.current?.scrollToIndex(at, { align: "nearest" }));
  }, [at]);

  function onKeyDown(event: KeyboardEvent) {
    const steps: Record<string, number> = {
      ArrowUp: -1,
      ArrowDown: 1,
      PageUp: -10,
      PageDown: 10,
      Home: -files.length,
      End: files.length,
    };
    const step = steps[event.key];
    if (!step) return;
    event.preventDefault();
    const to = Math.max(0, Math.min(files.length - 1, at + step));
    onChoose(files[to]?.path);
  }

  return (
    <VList
      ref={list}
      role="listbox"
      aria-label="Changed files"
      aria-activedescendant={chosen && id + at}
      tabIndex={0}
      className={`group/files min-h-0 -outline-offset-2 ${chosen ? "outline-none" : ""}`}
      style={{ height: files.length * rowHeight }}
      itemSize={rowHeight}
      data={files}
      keepMounted={chosen && [at]}
      onKeyDown={onKeyDown}
    >
      {(file, index) => (
        // biome-ignore lint/a11y/useKeyWithClickEvents lint/a11y/useFocusableInteractive: the list has the focus and the keys
        <div
          key={file.path}
          id={id + index}
          role="option"
          aria-selected={file === chosen}
          aria-posinset={index + 1}
          aria-setsize={files.length}
          className="mx-2 flex cursor-pointer items-center gap-2 rounded-md px-2 -outline-offset-2 outline-accent hover:bg-sel/60 aria-selected:bg-sel group-focus-visible/files:aria-selected:outline-2"
          style={{ height: rowHeight }}
          onClick={() => onChoose(file === chosen ? undefined : file.path)}
        >
          <FileLine file={file} others={editorsOf(alsoEditedBy, file.path)} />
          {isViewed(file) && <Check role="img" aria-label="Viewed" className="text-ok" />}
        </div>
      )}
    </VList>
  );
}

/** A file may be called `constructor`. */
export const editorsOf = (all: ChangesResult["alsoEditedBy"], path: string) =>
  Object.hasOwn(all, path) ? all[path] : undefined;
