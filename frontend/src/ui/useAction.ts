import { type SyntheticEvent, useState } from "react";
import { messageOf } from "../hub/errors";

/**
 * Runs what a form or a button does, one at a time, and keeps its failure for showing.
 * `about` sums up the state that it acts on. Once that changes, the failure is out of date and is dropped.
 */
export function useAction(action: () => Promise<unknown>, about?: string) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();
  const [wasAbout, setWasAbout] = useState(about);
  if (about !== wasAbout) {
    setWasAbout(about);
    setError(undefined);
  }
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
