import type { Hub } from "../hub/hub";
import { allPages } from "../hub/pages";
import type { ChangesParams, ChangesResult } from "../protocol.gen";

/** All the pages of a list of changes, as one. */
export async function listChanges(hub: Hub, which: ChangesParams): Promise<ChangesResult> {
  const pages = await allPages((cursor) => hub.call("changes/list", { ...which, cursor }));
  return {
    ...pages[0],
    files: pages.flatMap(({ files }) => files),
    alsoEditedBy: Object.fromEntries(pages.flatMap(({ alsoEditedBy }) => Object.entries(alsoEditedBy))),
  };
}
