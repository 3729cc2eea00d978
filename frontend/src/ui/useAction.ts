import { type SyntheticEvent, useState } from "react";
import { messageOf } from "../hub/errors";

/** Runs what a form or a button does, one at a time, and keeps its failure for showing. */
export function useAction(action: () => Promise<unknown>) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  async function run(event?: SyntheticEvent) {
    event?.preventDefault();
    if (busy) return;
    setBusy(true);
    setError(undefined);
    await action().catch((error) => setError(messageOf(error)));
    setBusy(false);
  }
  return { run, busy, error };
}
