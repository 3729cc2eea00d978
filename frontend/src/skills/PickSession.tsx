import { useState } from "react";
import { useHub, useHubState, useMachine, useNow } from "../hub/context";
import { show } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { age, nameOf, tilde } from "../ui/format";
import { complain } from "../ui/toasts";
import { originOf } from "../worktrees/origin";

/** The machine's past sessions, to capture one as a skill. */
export function PickSession({ onClose }: { onClose(): void }) {
  const hub = useHub();
  const machine = useMachine();
  const now = useNow();
  const { sessions, hasOlder } = useHubState((state) => state);
  const [typed, setTyped] = useState("");
  const words = typed.toLowerCase().split(/\s+/);
  const shown = Object.values(sessions)
    .filter(({ machineId, leafId, trashedAt }) => machineId === machine?.id && leafId && !trashedAt)
    .filter(({ name, workspace }) => words.every((word) => `${name} ${workspace}`.toLowerCase().includes(word)))
    .sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt));
  return (
    <Dialog title="Capture a skill from a session" onClose={onClose}>
      <input
        type="search"
        aria-label="Filter sessions"
        placeholder="Filter by name or folder"
        className="field"
        value={typed}
        onChange={({ target }) => setTyped(target.value)}
      />
      <div className="mt-2 max-h-[50vh] overflow-y-auto">
        {shown.map((session) => (
          <button
            key={session.id}
            type="button"
            className="row py-2"
            onClick={() => {
              onClose();
              show({ kind: "capture", hub, session });
            }}
          >
            <span className="truncate">{nameOf(session)}</span>
            <span className="ml-auto max-w-[45%] shrink-0 truncate text-xs text-dim">
              {tilde(originOf(session), machine?.homeDir)} · {age(session.updatedAt, now)}
            </span>
          </button>
        ))}
        {shown.length === 0 && (
          <p role="status" className="py-6 text-center text-dim">
            {typed ? "No session matches." : `No session on ${machine?.name} has a conversation yet.`}
          </p>
        )}
        {hasOlder && (
          <button type="button" className="row text-dim" onClick={() => hub.loadOlder().catch(complain)}>
            Include older sessions
          </button>
        )}
      </div>
    </Dialog>
  );
}
