// Version 0.1 kept each kind of unsent text under a key of its own. These functions move it into the store.

import type { Attached } from "../attachments/attached";
import { recall, remember } from "../storage";
import { readUnsent, storedKeys, writeUnsent } from "./store";

/** The slot for each kind that was stored as `switchboard.KIND.SESSION`. */
const slotNames: Partial<Record<string, string>> = {
  draft: "composer",
  comments: "lineComments",
  commit: "commit",
  skill: "skill",
};

function oldEntries() {
  return storedKeys().flatMap((stored) => {
    const [, kind = "", id = ""] = /^switchboard\.(\w+)\.(.+)$/.exec(stored) ?? [];
    const name = slotNames[kind];
    if (!name) return [];
    const key = `${kind}.${id}`;
    return { key, id, name, value: recall<unknown>(key) };
  });
}

/** A draft of that version has only images. */
function withAttachments(value: unknown) {
  const { images = [], ...draft } = (value ?? {}) as { images?: Omit<Attached, "type">[] };
  return { text: "", ...draft, attachments: images.map((image) => ({ ...image, type: "image" })) };
}

/** Moves all but the comments on plans, whose keys name a request and not its session. */
export function migrateUnsent() {
  for (const { key, id, name, value } of oldEntries()) {
    if (Array.isArray(value)) continue;
    const slot = { sessionId: id, name };
    // A tab that still runs the old version may have written since. Its text waits until the slot is free.
    if (readUnsent(slot) !== undefined) continue;
    if (writeUnsent(slot, name === "composer" ? withAttachments(value) : value)) remember(key, undefined);
  }
}

/** Removes and returns the comments that were stored for a plan. */
export function takeOldPlanComments<T>(interactionId: string) {
  const key = `comments.${interactionId}`;
  const comments = recall<T[]>(key);
  if (comments) remember(key, undefined);
  return comments;
}

/** Call this when no request is waiting: the comments that are left were on plans that have been answered. */
export function dropOldPlanComments() {
  for (const { key, value } of oldEntries()) {
    if (Array.isArray(value)) remember(key, undefined);
  }
}
