import { useState } from "react";
import { Through, useCatalog } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { workplaces } from "../hub/overview";
import { useAccess } from "../profiles/useAccess";
import { dismiss } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { FirstMode } from "./FirstMode";
import { type FormProps, SessionForm } from "./SessionForm";
import { MachineField } from "./TargetFields";
import { firstTarget, knownTargets } from "./targets";

export function NewSession({ machineId, agent }: { machineId?: string; agent?: string }) {
  const overview = useOverview();
  const places = workplaces(overview);
  const known = knownTargets(overview);
  const [chosen, setTarget] = useState(() => firstTarget(overview, known, machineId));
  const place = places.find(({ machine }) => machine.id === chosen.machineId) ?? places[0];
  return (
    <Dialog title="New session" wide onClose={dismiss}>
      <div className="w-[620px] max-w-full">
        {place && (
          <Through hub={place.hub} machineId={place.machine.id}>
            <Steps
              place={place}
              suggested={agent}
              known={known}
              target={{ ...chosen, machineId: place.machine.id }}
              onTarget={setTarget}
            />
          </Through>
        )}
      </div>
    </Dialog>
  );
}

function Steps(props: FormProps) {
  const { place } = props;
  const catalog = useCatalog();
  const { configure } = useAccess();
  const hasAgent = catalog?.agents.some(({ available }) => available);
  if (!catalog?.modeUnchosen || !hasAgent || !configure || !place.reachable) return <SessionForm {...props} />;
  return (
    <div className="space-y-5">
      <MachineField {...props} />
      <FirstMode key={place.machine.id} place={place} />
    </div>
  );
}
