import type { ChangedFile, ChangeScope, CommitParams } from "../protocol.gen";

/** One line of the commit dialog. A file that has both the session's changes and others has two. */
export interface Item {
  scope: ChangeScope;
  file: ChangedFile;
}

/** What the operator has ticked or unticked, by `keyOf`. */
export type Ticks = Record<string, boolean>;

export const keyOf = ({ scope, file }: Item) => `${scope} ${file.path}`;

/** Others' changes are taken only once they are ticked, and so is a file in which they cannot be told from the session's. */
export function isTicked(item: Item, ticks: Ticks): boolean {
  const { scope, file } = item;
  if (file.required) return true;
  // Others' part of a file cannot be committed without the session's.
  if (scope === "commit" && file.mixed && ticks[keyOf({ scope: "others", file })]) return true;
  return ticks[keyOf(item)] ?? (scope === "commit" && !file.entangled);
}

/** The params that commit exactly the ticked items, as they were listed. */
export function choiceOf(items: Item[], ticks: Ticks): Required<Pick<CommitParams, "paths" | "whole" | "seen">> {
  const ticked = items.filter((item) => isTicked(item, ticks));
  const isWhole = ({ scope, file }: Item) => file.entangled || (scope === "others" && file.mixed);
  return {
    paths: ticked.filter((item) => !isWhole(item)).map(({ file }) => file.path),
    whole: ticked.filter(isWhole).map(({ file }) => file.path),
    seen: ticked.map(({ file }) => file.version),
  };
}
