import { useState } from "react";
import { VList } from "virtua";
import { type Item, isTicked, keyOf, type Ticks } from "./choice";
import { DiffBody } from "./DiffBody";
import { FileLine, rowHeight } from "./FileList";

const mostRows = 6.5;

function noteOn({ scope, file }: Item) {
  if (file.required) return "part of the merge";
  if (file.entangled) return "includes others’ edits";
  if (file.mixed) return scope === "commit" ? "its part" : "their part";
  if (file.denied) return "denied by a rule";
  return undefined;
}

interface Props {
  sessionId: string;
  title: string;
  items: Item[];
  ticks: Ticks;
  onTick(item: Item, ticked: boolean): void;
}

/** Files to tick for a commit. A name opens what the commit would take of that file. */
export function CommitFiles({ sessionId, title, items, ticks, onTick }: Props) {
  const [openKey, setOpenKey] = useState<string>();
  const open = items.find((item) => keyOf(item) === openKey);
  if (items.length === 0) return null;
  return (
    <fieldset className="box min-w-0">
      <legend className="float-left w-full border-b bg-sunk px-3 py-1.5 text-xs text-dim">{title}</legend>
      <VList className="clear-left" style={{ height: Math.min(items.length, mostRows) * rowHeight }} data={items}>
        {(item: Item) => (
          <div
            key={keyOf(item)}
            className={`flex items-center gap-2.5 px-3 ${item === open ? "bg-sel" : ""}`}
            style={{ height: rowHeight }}
          >
            <input
              type="checkbox"
              aria-label={item.file.path}
              checked={isTicked(item, ticks)}
              disabled={item.file.required}
              onChange={({ target }) => onTick(item, target.checked)}
            />
            <button
              type="button"
              aria-expanded={item === open}
              className="flex min-w-0 flex-1 items-center gap-2 text-left"
              onClick={() => setOpenKey(item === open ? undefined : keyOf(item))}
            >
              <FileLine file={item.file} note={noteOn(item)} />
            </button>
          </div>
        )}
      </VList>
      {open && (
        <div className="flex h-48 flex-col border-t">
          <DiffBody key={openKey} of={{ sessionId, scope: open.scope }} file={open.file} sideBySide={false} />
        </div>
      )}
    </fieldset>
  );
}
