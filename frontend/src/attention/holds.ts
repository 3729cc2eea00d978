import { addressOf } from "../hub/hub";
import type { Overview, Place } from "../hub/overview";
import { allows } from "../hub/roles";
import type { Hold, Session } from "../protocol.gen";
import { plural } from "../ui/format";
import { toast } from "../ui/toasts";

/** The sessions of one agent on one machine that a usage limit or a login holds. */
export interface Held {
  key: string;
  place: Place;
  agent: string;
  /** The latest, and when the first began. */
  hold: Hold;
  since: number;
  sessions: Session[];
}

export function holdsOf({ sessions }: Overview) {
  const groups = new Map<string, Held>();
  for (const { session, place } of sessions.values()) {
    const { hold, agent, machineId } = session;
    if (!hold) continue;
    const [key, at] = [`${machineId} ${agent}`, Date.parse(hold.at)];
    const held = groups.get(key) ?? { key, place, agent, hold, since: at, sessions: [] };
    if (at > Date.parse(held.hold.at)) held.hold = hold;
    held.since = Math.min(held.since, at);
    held.sessions.push(session);
    groups.set(key, held);
  }
  return [...groups.values()];
}

export function holdTitle({ place: { hub, machine, label }, agent, hold }: Held) {
  const title = hub.store.getState().catalogs[machine.id]?.agents.find(({ name }) => name === agent)?.title ?? agent;
  if (hold.reason === "usageLimit") return `${title} on ${label} has reached its usage limit`;
  // The built-in agent has no login, and an outside one may use either.
  return `${title} on ${label} needs a valid ${agent === "builtin" ? "key" : "login or key"}`;
}

/** It releases every session of the agent, which would reach past a profile. */
export const mayResume = ({ role, under }: Place) => allows(role, "operator") && under.length === 0;

export async function resumeAll({ place, agent }: Pick<Held, "place" | "agent">) {
  const { count } = await place.hub.call("agent/resume", { machine: addressOf(place.machine), agent });
  toast(`Resumed ${plural(count, "session")}.`);
}
