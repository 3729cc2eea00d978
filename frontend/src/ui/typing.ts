// Tells a key that is meant as a command from one that is part of some text, typed at the wrong place.
//
// The first key of a text looks like any other, so a key that would decide something is held for a moment,
// and dropped if text follows. Once text has been seen, single keys stay off until a click, Tab, Escape or a pause.

import { create } from "zustand";
import { toast } from "./toasts";

/** Where keys are no commands of the window's. A part with `data-own-keys` has some of its own, which decide nothing. */
export const textFields = "input:not([type=radio],[type=checkbox]), textarea, select, [role=menu], [data-own-keys]";

/** How long a decision waits. It is longer than the pause between two letters of a slow typist. */
export const decisionWait = 800;
/** The same for a key that only leads to a field, in which the rest of a text would land. */
export const leavingWait = 300;
/** The pause that ends a text in a field. */
const textEndsAfter = 2000;
/** The same for a text outside any field, whose writer is not looking and may stop to think. */
const strayTextEndsAfter = 60_000;
/** Nobody types a letter several times over as slowly as this. */
const deliberatePause = 300;
/** Keys that follow each other faster than this are text, where one of them would decide. */
const fastestCommands = 150;

const commandKeys = /^[acdehjkinorwx?1-9]$/;
const movingKeys = ["j", "k"];

interface Held {
  /** The key that asked for it. */
  key: string;
  /** Whether a deliberate pause came before that key. */
  deliberate: boolean;
  /** What it is about, such as the id of a request. */
  subject: string;
  run(): unknown;
  onDrop?(): void;
}

const useHeld = create<{ held: Held[]; running: Held[] }>(() => ({ held: [], running: [] }));

const never = Number.NEGATIVE_INFINITY;
let timer: number | undefined;
let lastKey = { key: "", at: never };
let keyBeforeAt = never;
let textSeenAt = never;
/** When text was last typed outside any field. */
let strayTextAt = never;

const inText = () =>
  performance.now() - textSeenAt < textEndsAfter || performance.now() - strayTextAt < strayTextEndsAfter;

const subjectsOf = ({ held, running }: { held: Held[]; running: Held[] }) =>
  [...held, ...running].map(({ subject }) => subject);

/** Whether something is about to be done about a subject, or is being done. */
export const isHeld = (subject: string) => subjectsOf(useHeld.getState()).includes(subject);
export const useIsHeld = (subject: string) => useHeld((state) => subjectsOf(state).includes(subject));

/** Whether a command key was pressed just now, so that what appears is what the operator asked to see. */
export const justCommanded = () => lastKey.at > textSeenAt && performance.now() - lastKey.at < 250;

async function runHeld() {
  const { held } = useHeld.getState();
  lastKey = { key: "", at: never };
  useHeld.setState(({ running }) => ({ held: [], running: [...running, ...held] }));
  await Promise.allSettled(held.map(async ({ run }) => run()));
  useHeld.setState(({ running }) => ({ running: running.filter((one) => !held.includes(one)) }));
}

function wait(time: number) {
  clearTimeout(timer);
  timer = setTimeout(runHeld, time);
}

function dropHeld() {
  const { held } = useHeld.getState();
  clearTimeout(timer);
  useHeld.setState({ held: [] });
  held[0]?.onDrop?.();
}

function noteText() {
  const wasHolding = useHeld.getState().held.length > 0;
  textSeenAt = performance.now();
  if (!wasHolding) return false;
  dropHeld();
  toast("That key was followed by typing, so nothing was done.");
  return true;
}

function noteStrayText() {
  const begins = performance.now() - strayTextAt >= textEndsAfter;
  strayTextAt = performance.now();
  const dropped = noteText();
  if (begins && !dropped) toast("That looked like typing. Single keys work again after Esc or a click.");
}

/** Does what the key that is being handled asks, unless text follows. Reports whether the key was taken. */
export function hold(action: Omit<Held, "key" | "deliberate">, time = decisionWait) {
  if (time === decisionWait && lastKey.at - keyBeforeAt < fastestCommands) {
    noteStrayText();
    return false;
  }
  if (isHeld(action.subject)) return false;
  const deliberate = lastKey.at - keyBeforeAt >= deliberatePause;
  useHeld.setState(({ held }) => ({ held: [...held, { ...action, key: lastKey.key, deliberate }] }));
  wait(time);
  return true;
}

/** Runs a button's action at once for a pointer. Space and Enter are text too, so for those it is held. */
export const onPress = (subject: string, run: () => unknown) => (event: { detail: number }) =>
  event.detail > 0 ? run() : hold({ subject, run });

/** Set while the field that was being typed in is gone, and its text is meant for no other. */
let dropping = false;

/** Drops all text outside a field until a click, Tab or Escape. */
export function dropTyping(reason: string) {
  dropping = true;
  toast(`${reason} Keys work again after Esc or a click.`);
}

/** Says that a text has been sent, so that the next key may be a command. */
export function endText() {
  dropping = false;
  textSeenAt = never;
  strayTextAt = never;
  lastKey = { key: "", at: never };
}

const isTextKey = ({ key }: KeyboardEvent) =>
  [...key].length === 1 || ["Enter", "Backspace", "Dead", "Process", "Unidentified"].includes(key);

/** Whether a key is another command after a run of the same decision, all at a pace that no text has. */
function endsRun(key: string, sinceLast: number) {
  const { held } = useHeld.getState();
  const isRun = held.length > 1 && held.every(({ deliberate }) => deliberate);
  return (
    isRun && sinceLast >= deliberatePause && commandKeys.test(key) && key !== held[0]?.key && !movingKeys.includes(key)
  );
}

/** Whether a key outside any field belongs to a text. */
function continuesText(key: string, sinceLast: number) {
  const { held } = useHeld.getState();
  if (inText()) return true;
  if (held.length > 0) {
    const goesOn = commandKeys.test(key) && (key === held[0]?.key || movingKeys.includes(key));
    return !goesOn || sinceLast < fastestCommands;
  }
  // These two press a button, unless they end a word.
  if (key === " " || key === "enter") return commandKeys.test(lastKey.key) && sinceLast < decisionWait;
  return !commandKeys.test(key);
}

function swallow(event: KeyboardEvent) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

/** A field that takes the text which is typed outside any other. It reports whether it took the focus. */
let takeText: ((event: KeyboardEvent) => boolean) | undefined;

export function catchText(take: (event: KeyboardEvent) => boolean) {
  takeText = take;
  return () => {
    if (takeText === take) takeText = undefined;
  };
}

let claims = 0;
/** The last few letters that a claim kept from the field. They go there after all if they turn out to begin a text. */
let withheld = { text: "", at: never };
const justWithheld = () => (performance.now() - withheld.at < decisionWait ? withheld.text : "");

/** Keeps command keys from that field, for a card that was given the focus, until the returned function is called. */
export function claimCommands() {
  claims++;
  return () => void claims--;
}

/** A text that has begun goes to the field, whatever its letters. */
const isClaimed = ({ key }: KeyboardEvent) => claims > 0 && commandKeys.test(key.toLowerCase()) && !inText();

function passToField(event: KeyboardEvent) {
  if (!isClaimed(event) && takeText?.(event)) {
    if (justWithheld()) document.execCommand("insertText", false, justWithheld());
    withheld = { text: "", at: never };
    return true;
  }
  if (claims > 0 && event.key.length === 1) withheld = { text: justWithheld() + event.key, at: performance.now() };
  return false;
}

function onKeyDown(event: KeyboardEvent) {
  if (event.key === "Escape" && useHeld.getState().held.length > 0) {
    dropHeld();
    return swallow(event);
  }
  if (event.key === "Escape" || event.key === "Tab") return endText();
  if (/^(Arrow\w+|Home|End|Page\w+)$/.test(event.key)) {
    // A writer moves back to correct a word.
    if (performance.now() - textSeenAt < textEndsAfter) textSeenAt = performance.now();
    return;
  }
  if (!isTextKey(event) || event.ctrlKey || event.metaKey || event.altKey) return;
  const inField = document.activeElement?.closest(textFields);
  if (dropping && !inField) return swallow(event);
  if (inField || passToField(event)) {
    noteText();
    // It may send the field, and lead to a button.
    if (event.key === "Enter") endText();
    return;
  }

  const key = event.key.toLowerCase();
  const now = performance.now();
  if (event.repeat && commandKeys.test(key)) return;
  if (endsRun(key, now - lastKey.at)) {
    clearTimeout(timer);
    runHeld();
  }
  if (continuesText(key, now - lastKey.at)) {
    noteStrayText();
    return swallow(event);
  }
  keyBeforeAt = lastKey.at;
  lastKey = { key, at: now };
  if (useHeld.getState().held.length > 0) wait(decisionWait);
}

/** Looks at every key before anything else does. */
export function watchTyping() {
  addEventListener("keydown", onKeyDown, true);
  addEventListener("pointerdown", endText, true);
  // Firefox presses a button when Space is let go, whatever became of the key going down.
  addEventListener("keyup", (event) => {
    if (event.key === " " && inText()) event.preventDefault();
  });
}
