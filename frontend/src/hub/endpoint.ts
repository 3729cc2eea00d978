import { native } from "../native";
import { recall, remember } from "../storage";
import { fromResponse, HubError, kindOf, messageOf } from "./errors";
import { readInvite } from "./invite";

export interface Endpoint {
  /** The hub's WebSocket address. */
  url: string;
  token: string;
}

/** Finds a hub. It is asked before every attempt, and an `unauthorized` error ends the attempts. */
export type Locate = () => Promise<Endpoint>;

/** Whether this page runs on its own hub's machine, as opposed to a browser that reaches it over the network. */
export const besideOwnHub = () => Boolean(native()) || location.origin.startsWith("http://127.0.0.1:");

/** The problem of a window whose daemon waits to be started. */
export const daemonStopped = "No agent runs on this machine until you start it.";

const hasCode = () => /^#(ticket|invite)=/.test(location.hash);

/** An invite that was opened in a browser which has a credential already. */
let waitingInvite: string | undefined;

export function takeWaitingInvite() {
  const invite = waitingInvite;
  waitingInvite = undefined;
  return invite;
}

/** Replaces this browser's credential. */
export async function acceptInvite(invite: string) {
  remember("token", await redeemInvite(invite));
  location.reload();
}

/** The hub that this page belongs to: the window's daemon, or the one that served it. */
export function ownHub(): Locate {
  const bindings = native();
  if (bindings) {
    return async () => {
      const { stopped, ...endpoint } = await bindings.Hub();
      if (stopped) throw new Error(daemonStopped);
      return endpoint;
    };
  }

  let fragment = hasCode() ? location.hash : undefined;
  const invited = fragment?.startsWith("#invite=");
  if (fragment) history.replaceState(null, "", invited ? "#/inbox" : location.pathname);
  addEventListener("hashchange", () => hasCode() && location.reload());

  let token = recall<string>("token");
  if (invited && token) {
    waitingInvite = fragment;
    fragment = undefined;
  }
  return async () => {
    if (fragment) {
      try {
        token = await (invited ? redeemInvite(fragment) : redeemTicket(fragment));
        remember("token", token);
      } catch (error) {
        const kind = kindOf(error);
        if (!kind || kind === "busy" || kind === "internal") throw error;
        if (!token) throw new HubError("unauthorized", messageOf(error));
      }
      fragment = undefined;
    }
    if (!token) throw new HubError("unauthorized", "This browser has not been let in yet.");
    return { url: `${location.origin.replace(/^http/, "ws")}/ws`, token };
  };
}

const redeemTicket = (fragment: string) =>
  redeem(/=([\w.~-]*)/.exec(fragment)?.[1] ?? "", "browser").catch((error) => {
    if (kindOf(error) !== "unauthorized") throw error;
    throw new HubError("unauthorized", "This link has been used already, or has expired.");
  });

function redeemInvite(fragment: string) {
  const invite = readInvite(fragment);
  if (!invite) throw new HubError("invalid", "This link is mistyped or cut short. Copy all of it again.");
  if (!invite.code) throw new HubError("invalid", "This link is for joining a machine, and lets no browser in.");
  return redeem(invite.code, /iPhone|iPad|Android/.exec(navigator.userAgent)?.[0] ?? "browser");
}

async function redeem(code: string, name: string): Promise<string> {
  const response = await fetch("/redeem", {
    method: "POST",
    headers: { Authorization: `Bearer ${code}` },
    body: JSON.stringify({ protocol: 1, name }),
  }).catch(() => {
    throw new Error("The hub could not be reached.");
  });
  if (!response.ok) throw await fromResponse(response);
  return (await response.json()).token;
}
