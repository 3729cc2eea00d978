import type { Terminal } from "@xterm/xterm";
import type { Hub } from "../hub/hub";
import type { Stream } from "../hub/streams";
import type { TerminalParams } from "../protocol.gen";

const retryEvery = 1000;
const typingPause = 1000;
const mostColumns = 500;
const mostRows = 200;

const within = (count: number, most: number) => Math.max(2, Math.min(count, most));

export const sizeOf = ({ cols, rows }: Terminal) => ({
  columns: within(cols, mostColumns),
  rows: within(rows, mostRows),
});

/** Sends what is typed to the stream of the moment, if there is one. */
export function connectKeys(screen: Terminal, current: () => Stream | undefined) {
  screen.onData((text) => current()?.write(new TextEncoder().encode(text)));
  screen.onBinary((text) => current()?.write(Uint8Array.from(text, (character) => character.charCodeAt(0))));
}

/** Shows a session's terminal on a screen, again after each drop, until `signal` ends. */
export function attach(
  hub: Hub,
  params: TerminalParams,
  screen: Terminal,
  signal: AbortSignal,
  report: (attached: boolean) => void,
) {
  let stream: Stream | undefined;
  const resize = () => hub.call("terminal/resize", { ...params, ...sizeOf(screen) });

  function lose() {
    stream = undefined;
    if (signal.aborted) return;
    report(false);
    setTimeout(() => signal.aborted || connect().catch(lose), retryEvery);
  }

  async function connect() {
    const [, offered] = await Promise.all([resize(), hub.call("terminal/attach", params)]);
    if (signal.aborted) return;
    // In the output's order, which `reset` is not.
    screen.write("\x18\x1bc");
    stream = hub.connection.stream(offered, { data: (bytes, done) => screen.write(bytes, done), end: lose });
    report(true);
  }

  // A size that does not arrive is sent again with the next attachment.
  const claimSize = () => void resize().catch(() => {});
  screen.onResize(claimSize);
  // Another window may have given it a size of its own.
  screen.textarea?.addEventListener("focus", claimSize, { signal });
  // So may a phone, which takes no focus from here. Whoever types gets the size back.
  let typedAt = 0;
  screen.onKey(() => {
    if (Date.now() - typedAt > typingPause) claimSize();
    typedAt = Date.now();
  });
  connectKeys(screen, () => stream);
  signal.addEventListener("abort", () => stream?.close());
  connect().catch(lose);
}
