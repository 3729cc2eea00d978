import { kindOf } from "../hub/errors";
import type { Hub } from "../hub/hub";
import { native, openLink } from "../native";

async function linkTo(hub: Hub, sessionId: string, port: number) {
  const bindings = native();
  if (hub.saved && bindings) return bindings.PreviewLink(hub.saved.name, sessionId, port);
  return (await hub.call("preview/open", { sessionId, port })).url;
}

/** Shows a session's port in the browser. `rest` is what follows the link's slash. */
export async function openPreview(hub: Hub, sessionId: string, port: number, rest = "") {
  await openLink((await linkTo(hub, sessionId, port)) + rest);
}

const onLoopback = /^http:\/\/(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]):(\d{1,5})(?:\/(.*))?$/i;

export const isOnLoopback = (address: string) => onLoopback.test(address);

/** Opens a link that a session has shown. Its own server's would otherwise lead to this computer, and not to its machine or sandbox. */
export async function openLinkOf(hub: Hub, sessionId: string, address: string) {
  const [, digits, rest] = onLoopback.exec(address) ?? [];
  const port = Number(digits);
  if (digits && (await listensOn(hub, sessionId, port))) return openPreview(hub, sessionId, port, rest);
  return openLink(address);
}

async function listensOn(hub: Hub, sessionId: string, port: number) {
  try {
    const { processes } = await hub.call("process/list", { sessionId });
    return processes.some(({ ports }) => ports.includes(port));
  } catch (error) {
    if (kindOf(error) === "unsupported" || kindOf(error) === "forbidden") return false;
    throw error;
  }
}
