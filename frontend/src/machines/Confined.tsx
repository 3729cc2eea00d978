import { useMachine } from "../hub/context";

/** Stands in for what a machine keeps from a hub that sees only some of its folders. */
export function Confined({ what }: { what: string }) {
  const machine = useMachine();
  if (!machine?.online || !machine.allowDirs) return null;
  return (
    <p className="rounded-lg bg-sunk px-4 py-2.5 text-dim wrap-anywhere">
      {machine.name} shows this hub only some of its folders, so its {what} can be seen and changed only there.
    </p>
  );
}
