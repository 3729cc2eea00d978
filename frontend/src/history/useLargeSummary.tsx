import { useState } from "react";
import { kindOf, messageOf } from "../hub/errors";
import { Choice } from "../ui/Form";

/** For a form whose call may need a large summary. The hub then says what that takes, and the form asks for a tick. */
export function useLargeSummary() {
  const [effort, setEffort] = useState<string>();
  const [allowed, setAllowed] = useState(false);
  function ask(error: unknown) {
    if (kindOf(error) !== "needs_consent") throw error;
    setEffort(messageOf(error));
  }
  const field = effort && (
    <div role="alert">
      <Choice label="Make this large summary" checked={allowed} onChange={setAllowed}>
        {effort}
      </Choice>
    </div>
  );
  return { allowLarge: allowed || undefined, waits: Boolean(effort) && !allowed, field, ask };
}
