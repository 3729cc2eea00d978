import { create } from "zustand";
import { recall, remember } from "../storage";

export type Grouping = "project" | "machine";

/** How this device shows the list of sessions. */
export interface View {
  grouping: Grouping;
  filter: string;
  /** The groups that are not as they begin, which is open for all but the archive. */
  toggled: string[];
  selected: string[];
  /** Rises whenever the operator asks for something that moves rows. */
  moves: number;
}

export const useView = create<View>(() => ({
  grouping: recall("grouping") === "machine" ? "machine" : "project",
  filter: "",
  toggled: recall<string[]>("toggledGroups") ?? [],
  selected: [],
  moves: 0,
}));

export const moveRows = (change: Partial<View> = {}) =>
  useView.setState(({ moves }) => ({ ...change, moves: moves + 1 }));

export function groupBy(grouping: Grouping) {
  remember("grouping", grouping);
  moveRows({ grouping });
}

const toggle = (list: string[], id: string) => (list.includes(id) ? list.filter((one) => one !== id) : [...list, id]);

export function toggleGroup(id: string) {
  const toggled = toggle(useView.getState().toggled, id);
  remember("toggledGroups", toggled);
  moveRows({ toggled });
}

export const select = (selected: string[]) => useView.setState({ selected });

export const toggleSelected = (id: string) => select(toggle(useView.getState().selected, id));
