import { CircleAlert } from "lucide-react";
import { Through } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { allows } from "../hub/roles";
import { href } from "../shell/navigation";
import { tilde } from "../ui/format";
import { useConfig } from "./useConfig";

/** Tells an admin of each config.yaml that was saved with a fault, wherever in the window they are. */
export function ConfigFaults() {
  const places = useOverview(({ places }) => places).filter(({ role }) => allows(role, "admin"));
  return places.map((place) => (
    <Through key={place.machine.id} hub={place.hub} machineId={place.machine.id}>
      <Fault place={place} />
    </Through>
  ));
}

function Fault({ place: { machine, label } }: { place: Place }) {
  const config = useConfig(10_000).value;
  if (!config?.problem) return null;
  return (
    <p role="alert" className="flex gap-2 border-b bg-del py-2 pr-3 pl-5 wrap-anywhere max-md:pl-4">
      <CircleAlert className="mt-[3px] text-bad" />
      <span className="min-w-0">
        {label} keeps its last good settings: {tilde(config.problem, machine.homeDir)}{" "}
        {config.mayWrite && (
          <a href={href({ page: "config", id: machine.id })} className="whitespace-nowrap text-accent underline">
            Mend the file
          </a>
        )}
      </span>
    </p>
  );
}
