import { Shield, ShieldOff } from "lucide-react";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import type { Machine } from "../protocol.gen";
import { Advice } from "../ui/Problem";

/** Whether a machine's sandbox passes its self-test. A machine that is too old to say has no line. */
export function SandboxLine({ machine }: { machine: Machine }) {
  const { value } = useCall("sandbox/status", { machine: addressOf(machine) });
  if (!value) return null;
  const Icon = value.ready ? Shield : ShieldOff;
  return (
    <p className="flex items-start gap-3 px-4 py-2 text-xs text-dim">
      <Icon className="shrink-0" />
      <span className="min-w-0 wrap-anywhere">
        {value.ready ? "The sandbox passes its self-test" : <Advice>{`No sandbox: ${value.problem}`}</Advice>}
      </span>
    </p>
  );
}
