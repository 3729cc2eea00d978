import { type RefObject, useEffect } from "react";
import { useHasFocus } from "../ui/pane";
import { catchText } from "../ui/typing";

const floating = "[role=dialog], [role=menu]";

// On a touch screen the keyboard would cover what the session was opened to read.
const mayTakeFocus = () => !matchMedia("(pointer: coarse)").matches && !document.querySelector(floating);

/** Whether the focus is nowhere, or was only left on a button of the conversation by a click. */
function isIdle() {
  const focused = document.activeElement;
  return focused === document.body || Boolean(focused?.matches("[data-conversation] button"));
}

/** Makes a field the place to which the focus returns after an action, and to which stray text goes. */
export function useFocusHome(field: RefObject<HTMLTextAreaElement | null>) {
  const hasFocus = useHasFocus();
  useEffect(() => {
    if (!hasFocus) return;
    const stop = new AbortController();
    const options = { signal: stop.signal, capture: true };
    let byPointer = false;
    /** Set while the operator has left the field on purpose, to use the single keys. */
    let left = false;

    function focus() {
      field.current?.focus({ preventScroll: true });
      return document.activeElement === field.current;
    }
    function returnSoon() {
      setTimeout(() => byPointer && isIdle() && mayTakeFocus() && getSelection()?.type !== "Range" && focus());
    }
    function onButton({ target }: Event) {
      if (target instanceof Element && target.closest("button, [role^=menuitem]")) returnSoon();
    }
    function onPointerDown() {
      byPointer = true;
      left = false;
    }
    function onKeyDown({ key }: KeyboardEvent) {
      byPointer = false;
      if (key === "Escape") left = !document.querySelector(floating);
    }
    function onFocus(event: FocusEvent) {
      left = false;
      // A menu or a dialog has closed, and given the focus back to its button.
      if (event.target instanceof Element && !event.target.matches(":active")) onButton(event);
    }

    // The focus may have come to this session by way of something else in it.
    const isWithin = field.current?.closest("[data-pane]")?.querySelector(":focus");
    if (!isWithin && mayTakeFocus() && focus())
      field.current?.setSelectionRange(field.current.value.length, field.current.value.length);
    addEventListener("pointerdown", onPointerDown, options);
    addEventListener("keydown", onKeyDown, options);
    addEventListener("click", onButton, options);
    addEventListener("focusin", onFocus, options);
    const stopCatching = catchText(({ key }) => {
      const presses = key === " " || key === "Enter" || key === "Backspace";
      const wanted = !presses && !(left && /^[in?]$/i.test(key)) && !document.querySelector(floating);
      return wanted && focus();
    });
    return () => {
      stop.abort();
      stopCatching();
    };
  }, [field, hasFocus]);
}
