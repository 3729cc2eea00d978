import { type RefObject, useContext, useEffect, useEffectEvent, useRef, useState } from "react";
import { Following } from "../transcript/useFollow";
import { useKeys } from "../ui/keys";
import { useHasFocus } from "../ui/pane";
import { topOf, viewOf } from "../ui/scrolling";
import { claimCommands, endText, isHeld, textFields } from "../ui/typing";
import type { Triage } from "./Card";

const panes = "[data-pane], main";
const floating = "[role=dialog], [role=menu]";

/** The card of a pane which comes after the one with the focus. A team run shows those of several sessions. */
function nextCardId(pane?: Element | null) {
  const cards = [...(pane?.querySelectorAll<HTMLElement>("[data-card]") ?? [])];
  const at = cards.findIndex((card) => card.contains(document.activeElement));
  return cards[(at + 1) % cards.length]?.dataset.card;
}

/**
 * Which of a session's cards has the single keys. None has until Ctrl J, which is no part of any text, moves the
 * focus to it. It has them until Escape, a click, or the focus goes elsewhere.
 */
export function useCardFocus(root: RefObject<HTMLElement | null>, ids: string[]) {
  const following = useContext(Following);
  const hasFocus = useHasFocus();
  const [focusedId, setFocusedId] = useState<string>();
  /** The pane, and the cards that were waiting, when a card was last given the focus. */
  const last = useRef<{ pane?: Element | null; ids: string[] }>({ ids: [] });
  const at = ids.indexOf(focusedId ?? "");
  const cardOf = (id?: string) => root.current?.querySelector<HTMLElement>(`[data-card="${CSS.escape(id ?? "")}"]`);

  function focus(id?: string) {
    const card = cardOf(id);
    if (!card) return;
    last.current = { pane: card.closest(panes), ids };
    card.focus({ preventScroll: true });
    setFocusedId(id);
    const view = viewOf(card);
    const isAbove = topOf(card) < topOf(view);
    if (isAbove) following?.leave();
    card.scrollIntoView({ block: card.offsetHeight > view.clientHeight ? "start" : "nearest" });
  }

  function leave() {
    setFocusedId(undefined);
    last.current.pane?.querySelector<HTMLElement>("textarea[aria-label=Message]")?.focus();
  }

  /** The nearest other card about which nothing is being done. One that arrived unseen is never given the keys. */
  function nearest() {
    const known = last.current.ids;
    const from = known.indexOf(focusedId ?? "");
    return [...known.slice(from + 1), ...known.slice(0, from).reverse()].find((id) => ids.includes(id) && !isHeld(id));
  }

  const onChord = useEffectEvent((event: KeyboardEvent) => {
    const isChord = event.key.toLowerCase() === "j" && (event.ctrlKey || event.metaKey);
    if (!isChord || !hasFocus || event.altKey || event.shiftKey || event.defaultPrevented) return;
    const id = nextCardId(root.current?.closest(panes));
    if (!cardOf(id) || document.querySelector(floating)) return;
    event.preventDefault();
    endText();
    focus(id);
  });
  useEffect(() => {
    addEventListener("keydown", onChord);
    return () => removeEventListener("keydown", onChord);
  }, []);

  const onFocusIn = useEffectEvent(({ target }: FocusEvent) => {
    if (target instanceof Element && !target.closest(floating) && !cardOf(focusedId)?.contains(target))
      setFocusedId(undefined);
  });
  const hasKeys = focusedId !== undefined;
  useEffect(() => {
    if (!hasKeys) return;
    const listening = new AbortController();
    addEventListener("focusin", onFocusIn, listening);
    addEventListener("pointerdown", () => setFocusedId(undefined), listening);
    const release = claimCommands();
    return () => {
      listening.abort();
      release();
    };
  }, [hasKeys]);

  const onAnswered = useEffectEvent(() => {
    const next = nearest();
    if (next) return focus(next);
    leave();
    following?.jumpToEnd();
  });
  const answeredId = at < 0 ? focusedId : undefined;
  useEffect(() => {
    if (answeredId) onAnswered();
  }, [answeredId]);

  useKeys(at < 0 ? {} : { j: () => focus(ids[at + 1]), k: () => focus(ids[at - 1]), escape: leave });
  function back() {
    // The text that dropped the decision may be going on in the composer.
    if (!document.activeElement?.closest(textFields)) focus(focusedId);
  }
  const triage: Triage = { next: () => focus(nearest()), back };
  return { focusedId, triage };
}
