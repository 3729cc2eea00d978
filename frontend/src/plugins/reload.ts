import { create } from "zustand";
import { addressOf, type Hub } from "../hub/hub";
import type { Machine } from "../protocol.gen";

/** How many reloads this page has asked for. The hub announces none. */
export const useReloads = create(() => 0);

export async function reloadPlugins(hub: Hub, machine?: Machine) {
  const { plugins } = await hub.call("plugin/reload", { machine: addressOf(machine) });
  useReloads.setState((count) => count + 1, true);
  return plugins;
}
