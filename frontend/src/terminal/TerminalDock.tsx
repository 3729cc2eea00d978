import { useEffect } from "react";
import { useNow } from "../hub/context";
import { useCall } from "../hub/useCall";
import { useAccess } from "../profiles/useAccess";
import type { Session } from "../protocol.gen";
import { later } from "../ui/later";
import { useHasFocus } from "../ui/pane";
import { isDockKey, toggleTerminal, useDock, useHasTerminals } from "./dock";

const Dock = later(async () => (await import("./Dock")).Dock);

/** A command that is younger than this, and has no port, is not worth moving the conversation for. */
const briefTime = 15_000;

/** The place under a conversation for its terminals, run commands and processes. It is empty until there are any. */
export function TerminalDock({ session }: { session: Session }) {
  const sessionId = session.id;
  const access = useAccess(session.profiles);
  const drives = access.drive && !session.trashedAt;
  const hasTerminals = useHasTerminals(session);
  const chosen = useDock(({ tabs }) => tabs[sessionId]);
  const processes = useCall("process/list", { sessionId }, { enabled: drives, stage: session.status });
  const scripts = useCall("script/list", { sessionId }, { enabled: drives && access.byHand }).value?.scripts ?? [];
  const now = useNow();
  const takesKey = useHasFocus() && hasTerminals;

  useEffect(() => {
    function onKey(event: KeyboardEvent) {
      if (!takesKey || !isDockKey(event)) return;
      event.preventDefault();
      toggleTerminal(sessionId);
    }
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, [takesKey, sessionId]);

  const isGone = chosen?.kind === "script" && !scripts.some(({ name }) => name === chosen.name);
  const tab = isGone || (chosen?.kind === "terminal" && !hasTerminals) ? undefined : chosen;
  const hasLasting = processes.value?.processes.some(
    ({ ports, startedAt }) => ports.length > 0 || now - Date.parse(startedAt) > briefTime,
  );
  if (!drives || !(tab || hasLasting || scripts.length > 0)) return null;
  return <Dock sessionId={sessionId} tab={tab} hasTerminals={hasTerminals} scripts={scripts} processes={processes} />;
}
