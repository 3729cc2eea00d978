import { useState } from "react";
import { addressOf } from "../hub/hub";
import type { Place } from "../hub/overview";
import { useCall } from "../hub/useCall";
import type { Mode } from "../protocol.gen";
import { modes } from "../session/modes";
import { Choice, Form } from "../ui/Form";
import { Busy } from "../ui/Status";

const offered: Mode[] = ["sandbox", "ask", "auto"];

/** The question that comes before a machine's first session. Its answer is saved as `default_mode`. */
export function FirstMode({ place: { hub, machine } }: { place: Place }) {
  const { value: sandbox, error } = useCall("sandbox/status", { machine: addressOf(machine) });
  const [picked, setPicked] = useState<Mode>();
  if (!sandbox && !error) return <Busy>Testing the sandbox…</Busy>;
  const available = offered.filter((id) => id !== "sandbox" || sandbox?.ready);
  const chosen = picked ?? available[0] ?? "ask";

  async function save() {
    await hub.call("config/setDefaultMode", { machine: addressOf(machine), mode: chosen });
    await hub.refreshAgents(machine.id);
  }
  return (
    <Form action="Save and continue" onSubmit={save}>
      <fieldset className="space-y-2" ref={focusChosen}>
        <legend className="mb-1 font-medium wrap-anywhere">How should agents work on {machine.name}?</legend>
        <p className="pb-1 text-dim">You are asked once. Each session can still have a mode of its own.</p>
        {available.map((id) => {
          const mode = modes.find((one) => one.id === id);
          const label = id === "sandbox" ? "Sandbox (recommended)" : (mode?.name ?? id);
          return (
            <Choice key={id} group="first mode" label={label} checked={id === chosen} onChange={() => setPicked(id)}>
              {mode?.description}
            </Choice>
          );
        })}
      </fieldset>
      {chosen === "sandbox" && (
        <p className="text-xs text-dim">
          The sandbox has a login of its own. For an agent on a subscription, run{" "}
          <code className="text-text">switchboard agents login NAME --sandbox</code> once on that machine. A key works
          as it is.
        </p>
      )}
      {!sandbox?.ready && (
        <p className="text-xs text-dim wrap-anywhere">The sandbox is not available: {sandbox?.problem ?? error}</p>
      )}
    </Form>
  );
}

function focusChosen(fields: HTMLFieldSetElement | null) {
  fields?.querySelector<HTMLInputElement>(":checked")?.focus();
}
