import type { KeyboardEvent, MouseEvent } from "react";
import { hideSidebar, useNavigation } from "../shell/navigation";
import { hasRoomForTwo, openBeside } from "../shell/panes";
import { leaveList } from "./Filter";
import { select, toggleSelected, useView } from "./view";

export const sessionAt = (target: EventTarget) =>
  target instanceof Element ? target.closest<HTMLElement>("[data-session]")?.dataset.session : undefined;

const stopsIn = (list: Element) => [...list.querySelectorAll<HTMLElement>("[data-session], [data-group]")];

/** Selects the rows from the last one chosen, or else the open session's, up to another. */
function selectUpTo(list: Element, id: string) {
  const ids = stopsIn(list).flatMap((stop) => stop.dataset.session ?? []);
  const { selected } = useView.getState();
  const anchor = ids.indexOf(selected.at(-1) ?? useNavigation.getState().route.id ?? id);
  const end = ids.indexOf(id);
  const start = anchor < 0 ? end : anchor;
  select([...new Set([...selected, ...ids.slice(Math.min(start, end), Math.max(start, end) + 1)])]);
}

/** A click on a row opens it, unless a key is held. On a touch screen it adds to a selection that has begun. */
export function onRowClick(event: MouseEvent) {
  const id = sessionAt(event.target);
  if (!id) return;
  const tapsMore = useView.getState().selected.length > 0 && matchMedia("(pointer: coarse)").matches;
  if (event.shiftKey) selectUpTo(event.currentTarget, id);
  else if (event.ctrlKey || event.metaKey || tapsMore) toggleSelected(id);
  else if (event.altKey && hasRoomForTwo()) openBeside(id);
  else {
    select([]);
    return hideSidebar();
  }
  event.preventDefault();
}

export function onRowKey(event: KeyboardEvent) {
  const { key, target, currentTarget, shiftKey, altKey } = event;
  const stops = stopsIn(currentTarget);
  const at = target instanceof HTMLElement ? stops.indexOf(target) : -1;
  if (at < 0) return;
  const id = sessionAt(target);
  const steps: Partial<Record<string, number>> = { ArrowDown: at + 1, ArrowUp: at - 1, Home: 0, End: stops.length - 1 };
  const to = altKey ? undefined : steps[key];
  if (to !== undefined) {
    stops[to]?.focus();
    const passed = [id, stops[to]?.dataset.session].flatMap((one) => one ?? []);
    if (shiftKey) select([...new Set([...useView.getState().selected, ...passed])]);
  } else if (key === " " && id) toggleSelected(id);
  else if (key === "Enter" && altKey && id && hasRoomForTwo()) openBeside(id);
  else if (key === "Escape") leaveList();
  else return;
  event.preventDefault();
}
