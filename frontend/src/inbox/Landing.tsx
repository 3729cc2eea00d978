import { type ReactNode, useEffect } from "react";
import { justCommanded, textFields } from "../ui/typing";

/** Gives the focus to what the inbox shows, unless somebody is writing, ticking or in a dialog. */
export function land() {
  if (document.activeElement?.closest(`input, ${textFields}`) || document.querySelector("[role=dialog]")) return;
  document.querySelector<HTMLElement>("[data-landing]")?.focus({ preventScroll: true });
}

/**
 * Where the focus rests in the inbox: just before the card, so that the arrows scroll it and one Tab reaches its
 * first field. It is no control, so no key that is pressed there presses anything.
 */
export function Landing({ className, children }: { className?: string; children: ReactNode }) {
  useEffect(() => {
    if (justCommanded() || document.activeElement === document.body) land();
  }, []);
  return (
    <div data-landing tabIndex={-1} className={`outline-none ${className ?? ""}`}>
      {children}
    </div>
  );
}
