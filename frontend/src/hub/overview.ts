import type { Interaction, Machine, Review, Role, Session } from "../protocol.gen";
import { accessOf } from "./access";
import type { Hub, HubState } from "./hub";
import { allows, profilesOn, rankOf, roleOn } from "./roles";

/** A machine, and a hub through which it is reached. */
export interface Place {
  hub: Hub;
  machine: Machine;
  /** Its name, told apart from another machine's if need be. */
  label: string;
  /** For a session that is less restricted than this device, it is viewer. */
  role?: Role;
  /** The profiles that restrict this device there. */
  under: string[];
  /** Whether the hub answers. */
  connected: boolean;
  /** Whether the hub answers and the machine is online there. */
  reachable: boolean;
  /** Whether it is the computer that shows this page. */
  here: boolean;
  /** Add this to a time from that machine to get it by this page's clock. */
  skew: number;
}

export interface Listed {
  session: Session;
  place: Place;
}

export interface Asked extends Listed {
  interaction: Interaction;
}

export interface Ended extends Listed {
  review: Review;
}

/** Every hub as one: each machine, session and request once, by the best way to it. */
export interface Overview {
  hubs: { hub: Hub; state: HubState }[];
  /** This computer first, then by name. */
  places: Place[];
  /** By id, newest first. That is by when they were made: rows that traded places as agents worked could not be clicked. */
  sessions: Map<string, Listed>;
  /** Those known to be in the trash, which are not among the others. */
  trashed: Map<string, Listed>;
  /** Those that can be answered first, then the oldest. None is from a machine that has left its hub. */
  pending: Asked[];
  /** The sessions whose pull request has a failed check or a comment that waits, the oldest news first. */
  withNews: Listed[];
  /** The last few that left `pending`, newest first. */
  decided: Asked[];
  /** The unread turns, failures first and then the newest, but none of a session that is at work again, or held and so has a notice. */
  reviews: Ended[];
}

/** Compared in order: a way that works, one that can act, the machine's own hub, the better role. */
const merits = ({ connected, reachable, role, machine }: Place) =>
  [connected, reachable, allows(role, "operator"), machine.local, rankOf(role)].map(Number);

function beats(place: Place, rival?: Place) {
  if (!rival) return true;
  const others = merits(rival);
  const differences = merits(place).map((merit, at) => merit - (others[at] ?? 0));
  return (differences.find(Boolean) ?? 0) > 0;
}

const when = (time: string, { skew }: Place) => Date.parse(time) + skew;

export function combine(hubs: Overview["hubs"], hereId?: string): Overview {
  const best = new Map<string, Place>();
  const sessions = new Map<string, Listed>();
  for (const { hub, state } of hubs) {
    const connected = state.link.state === "open";
    const ways = new Map<string, Place>();
    for (const machine of state.machines) {
      const { id, name, online, clockOffsetMs = 0 } = machine;
      const here = id === hereId;
      const shared = hubs.some(({ state }) => state.machines.some((other) => other.name === name && other.id !== id));
      const place = {
        hub,
        machine,
        label: shared && !here ? `${name} (via ${hub.title})` : name,
        role: roleOn(state.role, machine),
        under: profilesOn(state.under, machine),
        connected,
        reachable: connected && online,
        here,
        skew: clockOffsetMs - hub.connection.clockOffset,
      };
      ways.set(id, place);
      if (beats(place, best.get(id))) best.set(id, place);
    }
    // Each session has its own choice, since a hub may be shown only some of a machine's folders.
    for (const session of Object.values(state.sessions)) {
      let place = ways.get(session.machineId);
      if (place && !accessOf(state, place.machine, session.profiles).drive) place = { ...place, role: "viewer" };
      if (place && beats(place, sessions.get(session.id)?.place)) sessions.set(session.id, { session, place });
    }
  }

  const requests = (list: "pending" | "decided") =>
    hubs.flatMap(({ hub, state }) =>
      state[list].flatMap((interaction) => {
        const listed = sessions.get(interaction.sessionId);
        return listed?.place.hub === hub ? [{ ...listed, interaction }] : [];
      }),
    );
  const reviews = hubs.flatMap(({ hub, state }) =>
    state.reviews.flatMap((review) => {
      const listed = sessions.get(review.sessionId);
      if (listed?.place.hub !== hub) return [];
      const { status, hold, trashedAt } = listed.session;
      return status === "working" || status === "waiting" || hold || trashedAt ? [] : [{ ...listed, review }];
    }),
  );
  const finished = ({ review, place }: Ended) => when(review.finishedAt, place);
  const completed = ({ review }: Ended) => Number(review.status === "completed");
  const made = ({ session, place }: Listed) => when(session.createdAt, place);
  const asked = ({ interaction, place }: Asked) => when(interaction.createdAt, place);
  const ended = ({ interaction, place }: Asked) => when(interaction.resolution?.at ?? interaction.createdAt, place);
  const newest = [...sessions].sort(([, a], [, b]) => made(b) - made(a));
  const firstNews = ({ session, place }: Listed) => when(session.pull?.news?.[0]?.at ?? session.updatedAt, place);
  return {
    hubs,
    places: [...best.values()].sort((a, b) => Number(b.here) - Number(a.here) || a.label.localeCompare(b.label)),
    sessions: new Map(newest.filter(([, { session }]) => !session.trashedAt)),
    trashed: new Map(newest.filter(([, { session }]) => session.trashedAt)),
    pending: requests("pending")
      .filter(({ place: { machine } }) => machine.online || machine.deviceId)
      .sort((a, b) => Number(b.place.reachable) - Number(a.place.reachable) || asked(a) - asked(b)),
    withNews: [...sessions.values()]
      .filter(
        ({ session, place: { machine } }) =>
          session.pull?.news && !session.trashedAt && (machine.online || machine.deviceId),
      )
      .sort((a, b) => firstNews(a) - firstNews(b)),
    decided: requests("decided")
      .sort((a, b) => ended(b) - ended(a))
      .slice(0, 5),
    reviews: reviews.sort((a, b) => completed(a) - completed(b) || finished(b) - finished(a)),
  };
}

/** The machines on which this device may start a session. */
export const workplaces = ({ places }: Overview) => places.filter(({ role }) => allows(role, "operator"));

/** How many sessions are known to be working. */
export const countWorking = ({ sessions }: Overview) =>
  [...sessions.values()].filter(
    ({ session, place }) => place.reachable && session.status === "working" && !session.inLineSince,
  ).length;

/** A number that changes whenever a session comes to rest, and not while it works. */
export const restingStage = ({ sessions }: Overview) =>
  [...sessions.values()].reduce((sum, { session }) => sum + (session.status === "working" ? 0 : session.seq), 0);

/** The hubs that answer. */
export const openHubs = ({ hubs }: Overview) =>
  hubs.flatMap(({ hub, state }) => (state.loaded && state.link.state === "open" ? hub : []));

export const hasOlder = ({ hubs }: Overview) => hubs.some(({ state }) => state.hasOlder && state.link.state === "open");

/** How many unread turns the hubs have beyond those that have been read from them. */
export const unlistedReviews = ({ hubs }: Overview) =>
  hubs.reduce((sum, { state }) => sum + Math.max(0, state.unread - state.reviews.length), 0);
