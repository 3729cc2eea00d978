import { create } from "zustand";
import { messageOf } from "../hub/errors";
import { native } from "../native";
import { recall, remember } from "../storage";

/** `unasked` is a browser whose permission has yet to be asked for, which only a click may do. */
type Standing = "on" | "off" | "unasked" | "blocked" | "unsupported";

function standing(): Standing {
  const off = recall<boolean>("quiet");
  if (native()) return off ? "off" : "on";
  if (!isSecureContext || !("Notification" in window)) return "unsupported";
  if (Notification.permission === "denied") return "blocked";
  return off ? "off" : Notification.permission === "granted" ? "on" : "unasked";
}

/** Whether this device shows notifications, and why the last one could not be shown. */
export const useNotifications = create<{ standing: Standing; problem?: string }>(() => ({ standing: standing() }));

/** The permission and the switch can both be changed in another tab. */
export const recheck = () => useNotifications.setState({ standing: standing() });

export async function switchNotifications(on: boolean) {
  remember("quiet", on ? undefined : true);
  if (standing() === "unasked") await Notification.requestPermission();
  recheck();
}

/** What a click on each of the window's latest notifications does. */
const clicks = new Map<string, () => void>();

export const followClicks = () => window.runtime?.EventsOn("notification:clicked", (id) => clicks.get(id)?.());

export async function notify(title: string, body: string, open: () => void) {
  if (standing() !== "on") return;
  try {
    const bindings = native();
    if (bindings) {
      const id = String(Date.now());
      clicks.set(id, open);
      for (const old of [...clicks.keys()].slice(0, -50)) clicks.delete(old);
      await bindings.Notify(id, title, body);
    } else {
      // Two tabs that tell of the same thing share a tag, and so show it once.
      const shown = new Notification(title, { body, tag: title + body, icon: "/icon.svg" });
      shown.onclick = () => {
        focus();
        shown.close();
        open();
      };
    }
    useNotifications.setState({ problem: undefined });
  } catch (error) {
    useNotifications.setState({ problem: messageOf(error) });
  }
}
