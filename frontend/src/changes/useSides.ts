import { useCall } from "../hub/useCall";
import type { ChangedFile, DiffParams } from "../protocol.gen";

/** All of a changed file before and after its change, each where there is one. */
export function useSides(which: DiffParams, { status, unrecorded, version }: ChangedFile) {
  const side = (absent: boolean) => ({ enabled: !absent && !unrecorded, stage: version });
  const before = useCall("changes/file", { ...which, old: true }, side(status === "added"));
  const after = useCall("changes/file", which, side(status === "deleted"));
  return { before: before.value, after: after.value, error: before.error ?? after.error };
}
