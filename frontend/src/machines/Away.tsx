import { CloudOff } from "lucide-react";
import { useHubNow, useMachine } from "../hub/context";
import { absence } from "./presence";

/** Says so when the machine is offline, followed by what that means here. */
export function Away({ className = "", children }: { className?: string; children: string }) {
  const machine = useMachine();
  const now = useHubNow();
  if (!machine || machine.online) return null;
  return (
    <p role="status" className={`flex gap-2 text-dim ${className}`}>
      <CloudOff className="mt-[3px]" />
      <span className="min-w-0 wrap-anywhere">
        <span className="text-text">
          {machine.name} {absence(machine, now)}.
        </span>{" "}
        {children}
      </span>
    </p>
  );
}
