import { create } from "zustand";
import { native } from "../native";
import { recall, remember } from "../storage";

/** Whether this page can have a service worker, which needs HTTPS or loopback. */
const mayHaveWorker = () => !native() && "serviceWorker" in navigator;

export const canPush = () => mayHaveWorker() && "PushManager" in window && "Notification" in window;

/** Safari on an iPhone or iPad gives pushes only to an app on the Home Screen. */
export const needsHomeScreen = () => isSecureContext && !native() && "standalone" in navigator && !canPush();

export const isInstalled = () => matchMedia("(display-mode: standalone)").matches;

/** Whether this browser has turned pushes on. The hub's word is on the Notifications page. */
export const usePushed = create<{ on: boolean }>(() => ({ on: Boolean(recall<boolean>("pushed")) }));

export function notePushed(on: boolean) {
  remember("pushed", on || undefined);
  usePushed.setState({ on });
}

export async function registerWorker() {
  await navigator.serviceWorker.register("/worker.js");
  return navigator.serviceWorker.ready;
}

/** Opens the cards of pushes that are tapped while this page is open. Over HTTPS it also makes the page an app. */
export function followWorker() {
  if (!mayHaveWorker()) return;
  navigator.serviceWorker.onmessage = ({ data }: MessageEvent<{ card: string }>) => {
    location.hash = data.card;
  };
  // This fails under a certificate that was only let pass, and the page works without it.
  if (location.protocol === "https:") registerWorker().catch(() => {});
}
