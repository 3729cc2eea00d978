import { dropTyping } from "../ui/typing";

/** A terminal that goes within this time of Enter or a shortcut was told to. */
const askedWithin = 1500;

/** Keeps what is typed at a terminal, such as a password, from the message box if that terminal goes away by itself. */
export function guardKeys(terminal: HTMLElement, signal: AbortSignal) {
  const options = { signal, capture: true };
  let isTypedAt = false;
  let askedAt = Number.NEGATIVE_INFINITY;

  function notePlace({ target }: Event) {
    isTypedAt = target instanceof Node && terminal.contains(target);
  }
  function noteKey({ key, ctrlKey, metaKey, altKey }: KeyboardEvent) {
    const mayEndIt = key === "Enter" || ctrlKey || metaKey || altKey;
    askedAt = mayEndIt ? performance.now() : Number.NEGATIVE_INFINITY;
  }
  addEventListener("focusin", notePlace, options);
  addEventListener("pointerdown", notePlace, options);
  addEventListener("keydown", noteKey, options);
  signal.addEventListener("abort", () => {
    if (isTypedAt && performance.now() - askedAt > askedWithin) dropTyping("The terminal is gone.");
  });
}
