import { create } from "zustand";
import { native } from "../native";
import { recall, remember } from "../storage";
import { besideOwnHub, ownHub } from "./endpoint";
import { kindOf } from "./errors";
import { Hub } from "./hub";
import { combine, type Overview } from "./overview";

export const useOverview = create<Overview>(() => combine([]));

/** The page's own hub, then the saved ones. */
let hubs: Hub[] = [];
/** The id of the own hub's machine, kept so that another hub's copy of it is recognised while its daemon is down. */
let ownId = recall<string>("machine");

function publish() {
  const states = hubs.map((hub) => ({ hub, state: hub.store.getState() }));
  const own = states[0]?.state.machines.find(({ local }) => local);
  if (own && own.id !== ownId) {
    ownId = own.id;
    remember("machine", ownId);
  }
  useOverview.setState(combine(states, besideOwnHub() ? ownId : undefined));
}

function open(hub: Hub) {
  hub.store.subscribe(publish);
  void hub.connection.connect();
  return hub;
}

export function openOwnHub() {
  hubs = [open(new Hub(ownHub()))];
  publish();
}

/** Follows the window's list of saved hubs, which the CLI changes too. `renewed` names one with a new credential. */
export async function openSavedHubs(renewed?: string) {
  const bindings = native();
  if (!bindings) return;
  const saved = (await bindings.RemoteHubs()) ?? [];
  const before = hubs;
  hubs = [
    ...before.slice(0, 1),
    ...saved.map((entry) => {
      const same = before.find((hub) => hub.name === entry.name && hub.saved?.id === entry.id);
      return same && same.name !== renewed ? same : open(new Hub(() => bindings.RemoteHub(entry.name), entry));
    }),
  ];
  for (const hub of before) if (!hubs.includes(hub)) hub.connection.close();
  publish();
}

export function checkHubs() {
  for (const hub of hubs) hub.connection.check();
}

export const loadOlder = () =>
  Promise.all(
    useOverview
      .getState()
      .hubs.map(({ hub, state }) => state.hasOlder && state.link.state === "open" && hub.loadOlder()),
  );

/** Copies a draft's blob to a hub that lacks it, as happens if its session was reached through another hub before. */
export async function bringBlob(to: Hub, blobId: string, ifNowhere: unknown) {
  const copies = hubs.filter((hub) => hub !== to).map((hub) => hub.blobs.read(blobId));
  const blob = await Promise.any(copies).catch(() => Promise.reject(ifNowhere));
  await to.blobs.upload(new Blob([blob], { type: "application/octet-stream" }));
  return blob;
}

/** A draft's image, from whichever hub has it. */
export async function bringImage(to: Hub, blobId: string) {
  try {
    return await to.blobs.get(blobId);
  } catch (error) {
    if (kindOf(error) !== "not_found") throw error;
    return bringBlob(to, blobId, error);
  }
}

/** Lists up to this many further pages of each hub's unread turns. */
export const loadReviews = (pages: number) =>
  Promise.all(
    useOverview.getState().hubs.map(({ hub, state }) => state.link.state === "open" && hub.loadReviews(pages)),
  );
