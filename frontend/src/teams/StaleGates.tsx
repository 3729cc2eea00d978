import { TriangleAlert } from "lucide-react";
import { useCall } from "../hub/useCall";

/** Warns, where a run's request is decided, of the gates whose last pass was on other files. */
export function StaleGates({ sessionId, requestId }: { sessionId: string; requestId: string }) {
  const names = useCall("team/get", { sessionId }, { stage: requestId }).value?.stalePasses;
  if (!names) return null;
  return (
    <p role="status" className="flex items-center gap-2 text-dim">
      <TriangleAlert className="text-need" /> The files have changed since they passed {names.join(", ")}.
    </p>
  );
}
