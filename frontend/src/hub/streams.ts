// The client's side of smux, version 2. Each frame follows a mark in a binary message of its own.

const mark = 4;
const version = 2;
const commands = { open: 0, end: 1, data: 2, update: 4 };
const header = 9;
const frameBytes = 8 << 10;
/** How much may be unread here, and how much the other side takes until it has said. */
const ownWindow = 128 << 10;
const firstWindow = 256 << 10;

export const isStreamData = (message: ArrayBuffer) => new DataView(message).getUint8(0) === mark;

export interface Reader {
  /** More is sent only as `done` is called. */
  data(bytes: Uint8Array, done: () => void): void;
  /** The other side has ended it, or the socket has dropped. */
  end(): void;
}

type Send = (command: number, body?: Uint8Array) => void;

export class Stream {
  #unsent: Uint8Array[] = [];
  // The protocol counts bytes in 32 bits, which wrap around.
  #sent = 0;
  #acknowledged = 0;
  #window = firstWindow;
  #read = 0;
  #unreported = 0;
  #reportAt = 1;

  constructor(
    private readonly send: Send,
    readonly reader: Reader,
  ) {}

  write(bytes: Uint8Array) {
    for (let at = 0; at < bytes.length; at += frameBytes) this.#unsent.push(bytes.subarray(at, at + frameBytes));
    this.#flush();
  }

  close() {
    this.send(commands.end);
  }

  #flush() {
    for (let next = this.#unsent[0]; next; next = this.#unsent[0]) {
      const underWay = (this.#sent - this.#acknowledged) >>> 0;
      if (underWay + next.length > this.#window) return;
      this.#unsent.shift();
      this.#sent = (this.#sent + next.length) >>> 0;
      this.send(commands.data, next);
    }
  }

  update(body: DataView) {
    this.#acknowledged = body.getUint32(0, true);
    this.#window = body.getUint32(4, true);
    this.#flush();
  }

  receive(bytes: Uint8Array) {
    this.reader.data(bytes, () => {
      this.#read = (this.#read + bytes.length) >>> 0;
      this.#unreported += bytes.length;
      if (this.#unreported < this.#reportAt) return;
      this.#unreported = 0;
      this.#reportAt = ownWindow / 2;
      this.send(commands.update, new Uint8Array(Uint32Array.of(this.#read, ownWindow).buffer));
    });
  }
}

/** The byte streams of one socket. */
export class Streams {
  #open = new Map<number, Stream>();
  #nextId = 1;

  constructor(private readonly send: (message: Uint8Array<ArrayBuffer>) => void) {}

  open(reader: Reader) {
    const id = this.#nextId;
    this.#nextId += 2;
    const stream = new Stream((command, body) => this.#sendFrame(id, command, body), reader);
    this.#open.set(id, stream);
    this.#sendFrame(id, commands.open);
    return stream;
  }

  #sendFrame(id: number, command: number, body: Uint8Array = new Uint8Array()) {
    if (!this.#open.has(id)) return;
    if (command === commands.end) this.#open.delete(id);
    const message = new Uint8Array(header + body.length);
    const view = new DataView(message.buffer);
    message.set([mark, version, command]);
    view.setUint16(3, body.length, true);
    view.setUint32(5, id, true);
    message.set(body, header);
    this.send(message);
  }

  receive(message: ArrayBuffer) {
    const view = new DataView(message);
    const command = view.getUint8(2);
    const stream = this.#open.get(view.getUint32(5, true));
    if (command === commands.data) stream?.receive(new Uint8Array(message, header));
    if (command === commands.update) stream?.update(new DataView(message, header));
    if (command !== commands.end) return;
    stream?.close();
    stream?.reader.end();
  }

  endAll() {
    const ended = [...this.#open.values()];
    this.#open.clear();
    for (const stream of ended) stream.reader.end();
  }
}
