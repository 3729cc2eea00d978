import { replaceEqualDeep } from "@tanstack/react-query";
import { createStore } from "zustand";
import { native, type SavedHub } from "../native";
import type { Access, Interaction, Machine, Notifications, Profile, Review, Role, Session } from "../protocol.gen";
import { Blobs } from "./blobs";
import { Connection, type Link, type Params, type Result } from "./connection";
import type { Locate } from "./endpoint";
import { kindOf } from "./errors";
import { refreshAfterCall, refreshAfterOutage } from "./queries";
import { uuid } from "./uuid";

export interface HubState {
  link: Link;
  /** Whether the lists below have arrived. They are kept while reconnecting. */
  loaded: boolean;
  /** No more than operator under a profile, which all that only an admin does would reach past. */
  role?: Role;
  /** The profiles that restrict this device, if any do. */
  under?: string[];
  /** This client, as decisions record it. */
  deviceId?: string;
  machines: Machine[];
  /** Some may be in the trash. */
  sessions: Record<string, Session>;
  pending: Interaction[];
  /** The last few that left `pending`, newest first. */
  decided: Interaction[];
  /** The unread ones. */
  reviews: Review[];
  /** How many unread ones the hub has, listed here or not. */
  unread: number;
  /** The agents of each machine that has been online, by its id. */
  catalogs: Record<string, Result<"agent/list"> | undefined>;
  /** Likewise the profiles that each defines. */
  profiles: Record<string, Record<string, Profile | undefined> | undefined>;
  /** What machines have last said that this device may do, by `accessKey`. */
  access: Record<string, Access | undefined>;
  /** Whether there may be sessions beyond those listed. */
  hasOlder: boolean;
  /** Agents being started ahead of a first prompt, and those that failed to, by session. */
  wakes: Record<string, { error?: unknown } | undefined>;
}

const olderPage = 50;
/** With fewer reviews than this left, the next page is read. */
const fewReviews = 50;
const repeatEvery = 1000;
const mostRepeats = 10;

const blank: Omit<HubState, "link"> = {
  loaded: false,
  role: undefined,
  under: undefined,
  machines: [],
  sessions: {},
  pending: [],
  decided: [],
  reviews: [],
  unread: 0,
  catalogs: {},
  profiles: {},
  access: {},
  hasOlder: false,
  wakes: {},
};

/** The `machine` param that names a machine. */
export const addressOf = (machine?: Machine) => (machine?.local ? undefined : machine?.name);

/** Where the hub's state keeps a machine's answer about some profiles. */
export const accessKey = (machineId: string, profiles: string[] = []) => JSON.stringify([machineId, ...profiles]);

/** One hub: its connection, and what it says about its machines, sessions and interactions. */
export class Hub {
  readonly store = createStore<HubState>(() => ({ ...blank, link: { state: "connecting" } }));
  readonly connection: Connection;
  readonly blobs: Blobs;
  /** Marks what was read from this hub. A name would not do, since another hub may be saved under it later. */
  readonly key = uuid();
  #olderCursor?: string;
  /** The parts so far of a set of changes that takes several messages, and what waits for its end. */
  #parts?: { received: Changes[]; use(parts: Changes[]): void };
  #toppingUp = false;
  /** The name that it gave, which is all that a hub without a machine of its own has. */
  #greeting?: string;

  constructor(
    locate: Locate,
    /** Absent for the page's own hub. */
    readonly saved?: SavedHub,
  ) {
    const report = (link: Link) => {
      this.#parts = undefined;
      this.store.setState(link.state === "refused" ? { ...blank, link } : { link });
      if (link.state === "open") this.#watch(link.hello).catch(() => this.connection.reset());
    };
    this.connection = new Connection(locate, report, Boolean(native()));
    this.blobs = new Blobs(this.connection);
    this.connection.on("hub/changed", (changes) => this.#gather(changes, (parts) => this.#apply(parts)));
  }

  /** Calls a method. What it may have changed is then read again, even after a failure, which may have done half. */
  readonly call: Connection["call"] = async (method, params) => {
    try {
      return await this.connection.call(method, params);
    } finally {
      refreshAfterCall(this.key, method);
    }
  };

  #gather(part: Changes, use: (parts: Changes[]) => void) {
    const parts = this.#parts ?? { received: [], use };
    parts.received.push(part);
    this.#parts = part.more ? parts : undefined;
    if (!part.more) parts.use(parts.received);
  }

  #apply(parts: Changes[]) {
    const before = this.store.getState().machines;
    this.store.setState((state) => parts.reduce(merge, state));
    const machines = parts.flatMap(({ machines = [] }) => machines);
    const wasOnline = (id: string) => before.some((known) => known.id === id && known.online);
    const returned = machines.filter(({ id, online }) => online && !wasOnline(id));
    this.#meet(returned);
    if (returned.length > 0) refreshAfterOutage(this.key);
    if (this.store.getState().reviews.length < fewReviews && !this.#toppingUp) void this.#topUpReviews();
  }

  async #topUpReviews() {
    this.#toppingUp = true;
    // After a failure the connection is made again, which reads the list afresh.
    await this.loadReviews(1).catch(() => {});
    this.#toppingUp = false;
  }

  /** Lists more unread turns, paging past those that are known already. */
  async loadReviews(pages: number) {
    const listed = () => this.store.getState().reviews.length;
    let cursor: string | undefined;
    for (let left = pages; left > 0 && listed() < this.store.getState().unread; ) {
      const before = listed();
      const page = await this.call("review/list", { cursor });
      this.learn(page);
      cursor = page.nextCursor;
      if (!cursor) return;
      if (listed() > before) left--;
    }
  }

  /** What the window's bindings call it. */
  get name() {
    return this.saved?.name ?? "";
  }

  /** What a person calls it. */
  get title() {
    const own = this.store.getState().machines.find(({ local }) => local);
    return this.saved?.name ?? own?.name ?? this.#greeting ?? "this computer";
  }

  /**
   * Makes a call that carries its own id, and so does nothing twice.
   * If its answer is lost, it is repeated for a while, as long as it is wanted.
   */
  async insist<
    M extends
      | "session/create"
      | "session/createFrom"
      | "pull/hand"
      | "session/clone"
      | "session/fork"
      | "team/start"
      | "turn/start"
      | "attachment/send"
      | "shell/run"
      | "changes/comment",
  >(method: M, params: Params<M>, isWanted = () => true): Promise<Result<M>> {
    let doubt: unknown;
    for (let repeats = 0; repeats <= mostRepeats; repeats++) {
      if (doubt) await new Promise((resolve) => setTimeout(resolve, repeatEvery));
      if (doubt && !isWanted()) break;
      try {
        return await this.call(method, params);
      } catch (error) {
        if (kindOf(error) === "outcome_unknown") doubt = error;
        else if (!doubt || kindOf(error) !== "machine_offline") throw error;
      }
    }
    throw doubt;
  }

  async refreshAgents(machineId: string) {
    const machine = this.store.getState().machines.find(({ id }) => id === machineId);
    if (!machine) return;
    const catalog = await this.call("agent/list", { machine: addressOf(machine) });
    const { catalogs } = this.store.getState();
    this.#setIfChanged({ catalogs: { ...catalogs, [machineId]: catalog } });
  }

  async refreshProfiles(machineId: string) {
    const machine = this.store.getState().machines.find(({ id }) => id === machineId);
    if (!machine) return {};
    const { profiles: defined } = await this.call("profile/list", { machine: addressOf(machine) });
    const { profiles } = this.store.getState();
    this.#setIfChanged({ profiles: { ...profiles, [machineId]: defined } });
    return defined;
  }

  async refreshAccess(machineId: string, profiles: string[]) {
    const machine = this.store.getState().machines.find(({ id }) => id === machineId);
    if (!machine) return undefined;
    const answer = await this.call("access/get", { machine: addressOf(machine), profiles });
    const { access } = this.store.getState();
    this.#setIfChanged({ access: { ...access, [accessKey(machineId, profiles)]: answer } });
    return answer;
  }

  /** For what is polled, since any new state draws the whole window again. */
  #setIfChanged(change: Partial<HubState>) {
    this.store.setState((state) => replaceEqualDeep(state, { ...state, ...change }));
  }

  /** Lists more sessions, paging past those that are known already. */
  async loadOlder() {
    const count = () => Object.keys(this.store.getState().sessions).length;
    const before = count();
    do {
      const page = await this.call("session/list", { limit: olderPage, cursor: this.#olderCursor });
      this.#olderCursor = page.nextCursor;
      this.store.setState((state) => ({ ...merge(state, page), hasOlder: Boolean(page.nextCursor) }));
    } while (this.#olderCursor && count() === before);
  }

  /** Takes in what a call returned, without waiting for the hub to announce it. */
  learn(changes: Changes) {
    this.store.setState((state) => merge(state, changes));
  }

  async wake(sessionId: string) {
    this.setWake(sessionId, {});
    await this.call("session/wake", { sessionId }).then(
      () => this.setWake(sessionId, undefined),
      (error) => this.store.getState().wakes[sessionId] && this.setWake(sessionId, { error }),
    );
  }

  setWake(sessionId: string, wake: HubState["wakes"][string]) {
    this.store.setState(({ wakes }) => ({ wakes: { ...wakes, [sessionId]: wake } }));
  }

  async #watch({ role, deviceId, profiles: under, machine }: Result<"initialize">) {
    this.#greeting = machine;
    const first = await this.call("hub/watch", {});
    this.#gather(first, (parts) => {
      this.#olderCursor = undefined;
      this.store.setState((state) => ({
        ...parts.reduce(merge, { ...state, machines: [], sessions: {}, pending: [], reviews: [] }),
        loaded: true,
        role: under && role === "admin" ? "operator" : role,
        under,
        deviceId,
      }));
      this.#meet(first.machines);
      refreshAfterOutage(this.key);
      this.#countSessions().catch(() => this.connection.reset());
    });
  }

  async #countSessions() {
    const { sessions } = await this.call("hub/status", {});
    this.store.setState((state) => ({
      hasOlder: sessions > Object.values(state.sessions).filter((s) => !s.trashedAt).length,
    }));
  }

  /** Learns what machines call their agents, and their profiles. The screens that need more ask again, and report a failure. */
  #meet(machines: Machine[]) {
    for (const { id, online } of machines)
      if (online) void Promise.allSettled([this.refreshAgents(id), this.refreshProfiles(id)]);
  }
}

type Changes = Partial<Notifications["hub/changed"]>;

function merge(state: HubState, changes: Changes): HubState {
  const { removedSessionIds = [], removedMachineIds = [], interactions = [] } = changes;
  const sessions = { ...state.sessions };
  for (const id of removedSessionIds) delete sessions[id];
  const stays = ({ sessionId }: Interaction | Review) => !removedSessionIds.includes(sessionId);
  for (const session of changes.sessions ?? []) {
    if (session.seq >= (sessions[session.id]?.seq ?? 0)) sessions[session.id] = session;
  }

  let { machines, pending, decided } = state;
  if (changes.machines?.length || removedMachineIds.length) {
    machines = replaceById(machines, changes.machines ?? []).filter(({ id }) => !removedMachineIds.includes(id));
  }
  if (interactions.length || removedSessionIds.length) {
    pending = pending.filter(stays);
    const ended = interactions.filter((i) => i.status !== "pending" && pending.some(({ id }) => id === i.id));
    decided = [...ended, ...decided.filter(stays)].slice(0, 5);
    pending = replaceById(pending, interactions).filter(
      (i) => i.status === "pending" && !decided.some(({ id }) => id === i.id),
    );
  }
  const { reviews: ended = [] } = changes;
  const replaced = new Set(ended.map(({ sessionId }) => sessionId));
  const reviews = [
    ...state.reviews.filter((old) => stays(old) && !replaced.has(old.sessionId)),
    ...ended.filter(({ read }) => !read),
  ];
  return { ...state, machines, sessions, pending, decided, reviews, unread: changes.unread ?? state.unread };
}

const replaceById = <T extends { id: string }>(old: T[], fresh: T[]) => [
  ...new Map([...old, ...fresh].map((item) => [item.id, item])).values(),
];
