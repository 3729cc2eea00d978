import { ListFilter } from "lucide-react";
import type { KeyboardEvent } from "react";
import { useComposition } from "../ui/keys";
import { Picker } from "../ui/Menu";
import { type Grouping, groupBy, moveRows, useView } from "./view";

const groupings: { id: Grouping; name: string }[] = [
  { id: "project", name: "By project" },
  { id: "machine", name: "By machine" },
];

interface Props {
  /** What is kept from moving under the pointer, in words. */
  withheld?: string;
  onOpen(): void;
  onDown(): void;
}

export function Filter({ withheld, onOpen, onDown }: Props) {
  const filter = useView((view) => view.filter);
  const grouping = useView((view) => view.grouping);
  const { isComposing, onCompositionEnd } = useComposition();
  function onKeyDown(event: KeyboardEvent) {
    if (isComposing(event) || event.altKey) return;
    if (event.key === "Enter") onOpen();
    else if (event.key === "ArrowDown") onDown();
    else if (event.key === "Escape") leaveList();
    else return;
    event.preventDefault();
  }
  return (
    <div className="flex items-center gap-1 px-2 pt-1">
      <label className="row min-w-0 flex-1 text-dim focus-within:outline-2 focus-within:-outline-offset-1 focus-within:outline-accent">
        <ListFilter />
        <input
          data-filter
          aria-label="Filter the sessions"
          placeholder="Filter"
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          className="w-full min-w-0 text-text outline-none"
          value={filter}
          onChange={({ target }) => moveRows({ filter: target.value })}
          onKeyDown={onKeyDown}
          onCompositionEnd={onCompositionEnd}
        />
      </label>
      {withheld ? (
        <button
          type="button"
          className="h-7 shrink-0 rounded-full bg-need-bg px-2 text-xs font-medium text-need"
          onClick={() => moveRows()}
        >
          {withheld}
        </button>
      ) : (
        <span className="text-xs">
          <Picker label="Group the sessions" value={grouping} options={groupings} onChange={groupBy}>
            By {grouping}
          </Picker>
        </span>
      )}
    </div>
  );
}

/** Clears the filter and the selection, and gives the focus back to the page. */
export function leaveList() {
  moveRows({ filter: "", selected: [] });
  if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
  if (!matchMedia("(pointer: coarse)").matches) document.getElementById("composer")?.focus();
}
