import { useState } from "react";
import { useHub, useHubState, useMachine } from "../hub/context";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { dismiss } from "./navigation";

export function RenameSession({ sessionId }: { sessionId: string }) {
  const hub = useHub();
  const name = useHubState((state) => state.sessions[sessionId]?.name);
  return <Rename what="session" name={name} onRename={(name) => hub.call("session/update", { sessionId, name })} />;
}

export function RenameMachine() {
  const hub = useHub();
  return <Rename what="machine" name={useMachine()?.name} onRename={(name) => hub.call("machine/rename", { name })} />;
}

function Rename({
  what,
  name = "",
  onRename,
}: {
  what: string;
  name?: string;
  onRename(name: string): Promise<unknown>;
}) {
  const [typed, setTyped] = useState(name);
  return (
    <Dialog title={`Rename ${what}`} onClose={dismiss}>
      <Form action="Rename" disabled={!typed.trim()} onSubmit={() => onRename(typed.trim()).then(dismiss)}>
        <input aria-label="Name" className="field" value={typed} onChange={({ target }) => setTyped(target.value)} />
      </Form>
    </Dialog>
  );
}
