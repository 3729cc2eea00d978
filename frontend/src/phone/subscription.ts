import type { Hub } from "../hub/hub";
import type { PushSettings } from "../protocol.gen";
import { notePushed, registerWorker } from "./app";

const bytesOf = (key: string) =>
  Uint8Array.from(atob(key.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));

async function present() {
  const registration = await navigator.serviceWorker.getRegistration();
  return registration?.pushManager.getSubscription();
}

async function tell(hub: Hub, subscription: PushSubscription, settings: PushSettings) {
  const { p256dh = "", auth = "" } = subscription.toJSON().keys ?? {};
  await hub.call("push/subscribe", { endpoint: subscription.endpoint, p256dh, auth, ...settings });
  notePushed(true);
}

/** Only a tap may call this. It always subscribes afresh, since an earlier subscription may have ended or have another key. */
export async function turnOn(hub: Hub, publicKey: string, settings: PushSettings) {
  if ((await Notification.requestPermission()) !== "granted") {
    throw new Error("This browser does not allow notifications from here. Allow them in its settings for this site.");
  }
  const { pushManager } = await registerWorker();
  await (await pushManager.getSubscription())?.unsubscribe();
  const subscription = await pushManager.subscribe({ userVisibleOnly: true, applicationServerKey: bytesOf(publicKey) });
  await tell(hub, subscription, settings);
}

export async function change(hub: Hub, publicKey: string, settings: PushSettings) {
  const subscription = await present();
  await (subscription ? tell(hub, subscription, settings) : turnOn(hub, publicKey, settings));
}

export async function turnOff(hub: Hub) {
  await hub.call("push/unsubscribe", {});
  notePushed(false);
  await (await present())?.unsubscribe();
}

/** A browser may replace or drop its subscription while the page is closed, and a new invite makes this a new device. */
export async function reconcile(hub: Hub) {
  const [{ device }, subscription] = await Promise.all([hub.call("push/get", {}), present()]);
  if (!device || !subscription) return turnOff(hub);
  // With a problem it is left as it is, so that the Notifications page can show that.
  if (!device.problem) await tell(hub, subscription, device.settings);
}
