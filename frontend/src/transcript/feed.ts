import { createStore } from "zustand";
import { kindOf } from "../hub/errors";
import type { Hub } from "../hub/hub";
import type { Event, Transcript } from "../protocol.gen";
import { type Activity, track } from "./activity";
import { prepend, reduce, unread } from "./reducer";

const pageSize = 100;
// Deltas come faster than anyone reads, so they are drawn together.
const drawEvery = 40;
const largestPage = 5000;

/** An entry that the reader has asked to see, and the words to mark in it. */
export interface Spot {
  entryId: string;
  matches?: string[];
}

interface State {
  transcript?: Transcript;
  /** Another branch, which is being read in place of the active one. Its `session.leafId` is its own end. */
  other?: Transcript;
  spot?: Spot;
  activity: Activity;
  /** How often the active branch has been seen to move, and a label to change. */
  moves: number;
  labels: number;
  error?: unknown;
}

type Branch = "transcript" | "other";

/** One session's transcript, kept current across reconnections. */
export class Feed {
  readonly store = createStore<State>(() => ({ activity: {}, moves: 0, labels: 0 }));
  /** The entries that the reader has opened, which outlive their rows. */
  readonly opened = new Set<string>();
  #queue: Event[] = [];
  #timer?: number;
  #paging?: Promise<void>;
  #duringPaging?: Event[];
  #looks = 0;
  #attempt = 0;
  /** Which copy of the log the transcript is of. */
  #logId?: number;
  readonly #outlines = new WeakMap<Transcript, Transcript>();

  constructor(
    private readonly hub: Hub,
    private readonly sessionId: string,
  ) {}

  /** A transcript as it was before its latest streamed words. What shows no entry's text need not be drawn for each of them. */
  outline(transcript?: Transcript) {
    return transcript && (this.#outlines.get(transcript) ?? transcript);
  }

  /** Follows the session until the returned function is called. */
  follow() {
    const { hub, sessionId } = this;
    const stopListening = hub.connection.on("session/appended", ({ events }) => {
      for (const event of events) if (event.sessionId === sessionId) this.#queue.push(event);
      this.#timer ??= setTimeout(() => this.#draw(), drawEvery);
    });
    const stopWatching = hub.store.subscribe(({ link, sessions }, before) => {
      const returned = sessions[sessionId] && !before.sessions[sessionId] && this.store.getState().error;
      if (returned || (link !== before.link && link.state === "open")) void this.resume();
    });
    const stopMinding = hub.connection.on("hub/changed", ({ removedSessionIds }) => {
      if (!removedSessionIds.includes(sessionId)) return;
      this.store.setState({ transcript: undefined });
      void this.resume();
    });
    void this.resume();
    return () => {
      this.#attempt++;
      stopListening();
      stopWatching();
      stopMinding();
      hub.call("session/unsubscribe", { sessionId }).catch(() => {}); // A lost connection has no subscription.
    };
  }

  async resume() {
    const { hub, sessionId } = this;
    const attempt = ++this.#attempt;
    this.#draw();
    const known = this.store.getState().transcript;
    try {
      const transcript = known ?? (await hub.call("session/transcript", { sessionId, limit: pageSize }));
      if (attempt !== this.#attempt) return;
      if (!known) {
        // What has come meanwhile may be of a log that was replaced. The subscription sends what is still needed.
        this.#queue = [];
        this.#logId = undefined;
        this.store.setState({ activity: {}, other: undefined });
      }
      this.store.setState({ transcript, error: undefined });
      const { logId } = await hub.call("session/subscribe", {
        sessionId,
        afterSeq: transcript.seq,
        logId: this.#logId,
      });
      if (attempt !== this.#attempt) return;
      this.#logId = logId;
      // The hub's own list holds only recent sessions.
      hub.learn({ sessions: [transcript.session] });
    } catch (error) {
      if (attempt !== this.#attempt || hub.store.getState().link.state !== "open") return;
      // The log was replaced, or restored from an older copy.
      const restored = known && kindOf(error) === "invalid";
      this.store.setState({ transcript: undefined, error: restored ? undefined : error });
      if (restored) await this.resume();
    }
  }

  /** Reads one more page, or waits for the one that is being read. */
  loadOlder(branch: Branch = "transcript", limit = pageSize) {
    this.#paging ??= this.#readPage(branch, limit).finally(() => {
      this.#paging = this.#duringPaging = undefined;
    });
    return this.#paging;
  }

  /** Reads back to the start of a branch, or until there is enough. */
  async loadUntil(branch: Branch, enough: (read: Transcript) => boolean, wanted = Number.POSITIVE_INFINITY) {
    for (let read = this.store.getState()[branch]; read?.hasMore && !enough(read); ) {
      await this.loadOlder(branch, Math.min(largestPage, Math.max(pageSize, wanted - read.entries.length)));
      read = this.store.getState()[branch];
    }
  }

  /** Shows an entry, however far back and on whichever branch it is. */
  async reveal(spot: Spot) {
    const { hub, sessionId } = this;
    const look = ++this.#looks;
    const outdated = () => look !== this.#looks;
    const holds = (read?: Transcript) => Boolean(read?.entries.some(({ id }) => id === spot.entryId));
    const { active, leafId, depth } = holds(this.store.getState().transcript)
      ? { active: true, leafId: undefined, depth: 0 }
      : await hub.call("session/locate", { sessionId, entryId: spot.entryId });
    let other = active ? undefined : this.store.getState().other;
    if (!active && other?.session.leafId !== leafId) {
      const page = await hub.call("session/transcript", { sessionId, leafId, limit: pageSize });
      other = { ...page, session: { ...page.session, leafId }, interactions: [] };
    }
    if (outdated()) return;
    this.store.setState({ other });
    await this.loadUntil(active ? "transcript" : "other", (read) => outdated() || holds(read), depth + pageSize);
    if (!outdated()) this.point(spot);
  }

  /** Marks an entry of the branch on show, or none. */
  point(spot?: Spot) {
    this.#looks++;
    if (spot?.matches) this.opened.add(spot.entryId);
    this.store.setState({ spot });
  }

  backToActive() {
    this.point();
    this.store.setState({ other: undefined });
  }

  async #readPage(branch: Branch, limit: number) {
    const read = this.store.getState()[branch];
    const leafId = read && unread(read);
    if (!leafId) return;
    this.#duringPaging = [];
    const page = await this.hub.call("session/transcript", { sessionId: this.sessionId, leafId, limit });
    const current = this.store.getState()[branch];
    if (current) this.store.setState({ [branch]: prepend(current, page, this.#duringPaging) });
  }

  #draw() {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    const events = this.#queue.splice(0);
    this.#duringPaging &&= this.#duringPaging.concat(events);
    const { transcript, other, activity, moves, labels } = this.store.getState();
    if (!transcript) return;
    const moved = events.some(({ type, seq }) => type === "leaf.moved" && seq > transcript.seq);
    const labelled = events.filter(({ type }) => type === "label.set");
    const next = events.reduce(reduce, transcript);
    if (!next.team && events.every(({ type }) => type === "entry.delta"))
      this.#outlines.set(next, this.outline(transcript) ?? transcript);
    this.store.setState({
      transcript: next,
      other: other && labelled.reduce(reduce, other),
      activity: events.reduce(track, activity),
      moves: moves + Number(moved),
      labels: labels + labelled.length,
    });
    if (moved) this.backToActive();
  }
}
