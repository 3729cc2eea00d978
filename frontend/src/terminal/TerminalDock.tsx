import { useEffect } from "react";
import type { Session } from "../protocol.gen";
import { later } from "../ui/later";
import { isDockKey, toggleDock, useDock, useHasTerminals } from "./dock";

const Terminals = later(async () => (await import("./Terminals")).Terminals);

/** The place under a conversation for its terminals, whose code is fetched only when they are shown. */
export function TerminalDock({ session }: { session: Session }) {
  const allowed = useHasTerminals(session);
  const shown = useDock(({ shown }) => shown.includes(session.id));
  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (!allowed || !isDockKey(event)) return;
      event.preventDefault();
      toggleDock(session.id);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [allowed, session.id]);
  return allowed && shown && <Terminals sessionId={session.id} />;
}
