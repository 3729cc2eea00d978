import { useCan, useHub, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { useRead } from "../hub/useCall";
import type { Session } from "../protocol.gen";
import { show } from "../shell/navigation";
import { Button } from "../ui/Button";

/** Says that a session is closed, and how to go on with it. */
export function Closed({ session }: { session: Session }) {
  const hub = useHub();
  const mayGoOn = [useCan("operator"), useReachable()].every(Boolean);
  async function read() {
    try {
      await hub.call("workspace/read", { sessionId: session.id, path: "." });
      return {};
    } catch (error) {
      return kindOf(error) === "not_found" ? { gone: messageOf(error) } : {};
    }
  }
  const folder = useRead("workspace/read", ["is present", session.id], read, { enabled: mayGoOn }).value;
  return (
    <>
      <p className="text-dim wrap-anywhere">
        This session is {session.archivedAt ? "archived" : "closed"}.{" "}
        {folder && (folder.gone ? `${folder.gone}.` : "A new message reopens it.")}
      </p>
      {folder?.gone && (
        <Button small onClick={() => show({ kind: "handOff", hub, session, worktree: Boolean(session.worktree) })}>
          Clone…
        </Button>
      )}
    </>
  );
}
