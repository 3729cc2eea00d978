import type { Methods, Notifications, StreamResult } from "../protocol.gen";
import type { Endpoint, Locate } from "./endpoint";
import { fromWire, HubError, kindOf, messageOf, type WireError } from "./errors";
import { Pieces } from "./pieces";
import { isStreamData, type Reader, Streams } from "./streams";

export type Params<M extends keyof Methods> = Methods[M]["params"];
export type Result<M extends keyof Methods> = Methods[M]["result"];

export type Link =
  | { state: "connecting"; problem?: string }
  | { state: "open"; hello: Result<"initialize"> }
  | { state: "refused"; problem: string };

interface Frame {
  id?: number;
  result?: unknown;
  error?: WireError;
  method?: string;
  params?: unknown;
}

const heartbeatEvery = 10_000;
const heartbeatPatience = 15_000;
const wakePatience = 3_000;
const dialPatience = 10_000;
const longestPause = 5_000;
// A smaller change of the offset is the network's jitter, which must not reorder anything.
const clockSlack = 1_000;

/** JSON-RPC with one hub. It reconnects for ever, unless the hub refuses its token. */
export class Connection {
  /** Where the hub was last found. */
  endpoint?: Endpoint;
  /** Add this to the page's time to get the hub's. */
  clockOffset = 0;
  #socket?: WebSocket;
  #streams?: Streams;
  #closed = false;
  #refused = false;
  #open = false;
  #failures = 0;
  #lastId = 0;
  #pending = new Map<number, { resolve(result: unknown): void; reject(error: Error): void }>();
  #listeners = new Set<(frame: Frame) => void>();
  #retry?: number;
  #heartbeat?: number;
  #deadline?: { at: number; timer: number };

  constructor(
    private readonly locate: Locate,
    private readonly report: (link: Link) => void,
    /** Whether `locate` may come up with another token after a refusal. */
    private readonly renewable: boolean,
  ) {}

  async connect() {
    clearTimeout(this.#retry);
    this.#retry = undefined;
    this.#refused = false;
    try {
      this.endpoint = await this.locate();
      if (!this.#closed) this.#dial(this.endpoint);
    } catch (error) {
      if (this.#closed) return;
      if (kindOf(error) === "unauthorized") this.#giveUp(messageOf(error));
      else this.#drop(messageOf(error));
    }
  }

  /** Finds out at once whether the hub is there, as after sleep, when a dead socket still looks open. */
  check() {
    if (this.#open) this.#ping(wakePatience);
    else if (this.#retry !== undefined || (this.#refused && this.renewable)) void this.connect();
  }

  /** Replaces the socket, so that every reader starts again from its cursor. */
  reset() {
    if (this.#open) this.#drop();
  }

  close() {
    this.#closed = true;
    clearTimeout(this.#retry);
    this.#hangUp();
  }

  /** Fails with `machine_offline` if nothing was sent, and `outcome_unknown` if no answer came. */
  call<M extends keyof Methods>(method: M, params: Params<M>): Promise<Result<M>> {
    if (this.#open) return this.#send(method, params);
    return Promise.reject(new HubError("machine_offline", "Not connected to the hub. Try again once it is back."));
  }

  /** Opens the byte stream that a method has offered. It ends with the socket. */
  stream({ ticket }: StreamResult, reader: Reader) {
    if (!this.#open || !this.#streams)
      throw new HubError("machine_offline", "Not connected to the hub. Try again once it is back.");
    const stream = this.#streams.open(reader);
    stream.write(new TextEncoder().encode(`${ticket}\n`));
    return stream;
  }

  /** Listens until the returned function is called. */
  on<N extends keyof Notifications>(name: N, listener: (params: Notifications[N]) => void) {
    const filter = (frame: Frame) => frame.method === name && listener(frame.params as Notifications[N]);
    this.#listeners.add(filter);
    return () => void this.#listeners.delete(filter);
  }

  #send<M extends keyof Methods>(method: M, params: Params<M>) {
    return new Promise<Result<M>>((resolve, reject) => {
      const id = ++this.#lastId;
      this.#pending.set(id, { resolve, reject });
      this.#socket?.send(JSON.stringify({ jsonrpc: "2.0", id, method, params }));
    });
  }

  #dial({ url, token }: Endpoint) {
    const socket = new WebSocket(`${url}?pieces`);
    const pieces = new Pieces();
    socket.binaryType = "arraybuffer";
    this.#socket = socket;
    this.#streams = new Streams((message) => socket.send(message));
    this.#expectWordWithin(dialPatience);
    socket.onclose = () => this.#drop();
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      this.#clearDeadline();
      if (typeof data !== "string" && isStreamData(data)) return this.#streams?.receive(data);
      const text = typeof data === "string" ? data : pieces.add(data);
      if (text !== undefined) this.#receive(JSON.parse(text));
    };
    socket.onopen = async () => {
      try {
        const hello = await this.#send("initialize", { token, protocol: 1 });
        if (this.#socket !== socket) return;
        this.#open = true;
        this.#failures = 0;
        this.#heartbeat = setInterval(() => this.#ping(heartbeatPatience), heartbeatEvery);
        this.#ping(heartbeatPatience);
        this.report({ state: "open", hello });
      } catch (error) {
        if (kindOf(error) === "unauthorized") this.#giveUp("The hub no longer accepts this device: it was revoked.");
        else if (this.#socket === socket) this.#drop(messageOf(error));
      }
    };
  }

  #receive(frame: Frame) {
    if (frame.id === undefined) {
      for (const listener of this.#listeners) listener(frame);
      return;
    }
    const call = this.#pending.get(frame.id);
    this.#pending.delete(frame.id);
    if (frame.error) call?.reject(fromWire(frame.error));
    else call?.resolve(frame.result);
  }

  #ping(patience: number) {
    this.#expectWordWithin(patience);
    this.#send("hub/ping", {}).then(
      ({ time }) => {
        const offset = Date.parse(time) - Date.now();
        if (Math.abs(offset - this.clockOffset) > clockSlack) this.clockOffset = offset;
      },
      () => {}, // A lost ping is dealt with by its deadline.
    );
  }

  #expectWordWithin(patience: number) {
    const at = performance.now() + patience;
    if (this.#deadline && this.#deadline.at <= at) return;
    this.#clearDeadline();
    this.#deadline = { at, timer: setTimeout(() => this.#drop(), patience) };
  }

  #clearDeadline() {
    clearTimeout(this.#deadline?.timer);
    this.#deadline = undefined;
  }

  #hangUp() {
    const socket = this.#socket;
    if (socket) {
      socket.onopen = socket.onclose = socket.onmessage = null;
      socket.close();
    }
    this.#socket = undefined;
    this.#open = false;
    this.#streams?.endAll();
    this.#streams = undefined;
    clearInterval(this.#heartbeat);
    this.#clearDeadline();
    for (const call of this.#pending.values()) {
      call.reject(
        new HubError("outcome_unknown", "The connection dropped before the hub answered. Check whether this was done."),
      );
    }
    this.#pending.clear();
  }

  #giveUp(problem: string) {
    this.#hangUp();
    this.#refused = true;
    this.report({ state: "refused", problem });
  }

  #drop(problem = "The hub is not answering.") {
    this.#hangUp();
    this.report({ state: "connecting", problem });
    const pause = Math.min(longestPause, 250 * 2 ** this.#failures++);
    this.#retry = setTimeout(() => this.connect(), pause * (0.5 + Math.random() / 2));
  }
}
