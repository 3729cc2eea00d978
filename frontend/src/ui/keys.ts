import { type KeyboardEvent as ReactKeyboardEvent, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useHasFocus } from "./pane";
import { textFields } from "./typing";

export const modifier = /Mac|iPhone|iPad/.test(navigator.userAgent) ? "⌘" : "Ctrl";
export const alt = modifier === "⌘" ? "⌥" : "Alt";

/**
 * Binds single keys. They never act in a text field, in a run of typing, under a dialog or with a modifier,
 * and only J and K repeat. An action that decides something must go through `hold`.
 */
export function useKeys(actions: Record<string, (() => unknown) | undefined>) {
  const hasFocus = useHasFocus();
  const onKey = useEffectEvent((event: KeyboardEvent) => {
    const key = event.key.toLowerCase();
    const action = actions[key];
    if (!action || !hasFocus || event.ctrlKey || event.metaKey || event.altKey) return;
    // A card that has just acted on this key may have handed the keys to the next.
    if (event.defaultPrevented) return;
    if (event.repeat && key !== "j" && key !== "k") return;
    if (document.activeElement?.closest(textFields) || document.querySelector("[role=dialog]")) return;
    // This same key may have closed the field or the dialog in which it was pressed.
    if (event.target instanceof Element && event.target.closest(`${textFields}, [role=dialog]`)) return;
    event.preventDefault();
    action();
  });
  // An ordinary effect may run only after the paint, and so miss a key that answers what is already seen.
  useLayoutEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
}

/**
 * Tells the keys that belong to an input method. WebKit ends composition before the keydown of the
 * Enter that confirmed it, which then has code 229. Some keyboards give every key that code, so it
 * counts only just after a composition.
 */
export function useComposition() {
  const endedAt = useRef(Number.NEGATIVE_INFINITY);
  return {
    onCompositionEnd() {
      endedAt.current = performance.now();
    },
    isComposing: ({ nativeEvent }: ReactKeyboardEvent) =>
      nativeEvent.isComposing || (nativeEvent.keyCode === 229 && performance.now() - endedAt.current < 200),
  };
}
