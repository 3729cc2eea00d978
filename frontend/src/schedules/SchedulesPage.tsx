import { Plus } from "lucide-react";
import { useState } from "react";
import { Through, useCan } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { useCall } from "../hub/useCall";
import { Away } from "../machines/Away";
import { NoMachine } from "../machines/MachinePage";
import type { Schedule } from "../protocol.gen";
import { Header } from "../shell/Header";
import { Button } from "../ui/Button";
import { Blank, Loading } from "../ui/Part";
import { ScheduleDialog } from "./ScheduleDialog";
import { ScheduleItem } from "./ScheduleItem";

export function SchedulesPage() {
  const places = useOverview(({ places }) => places);
  return (
    <>
      <Header title="Schedules" />
      {places.length === 0 && <NoMachine />}
      <div className="overflow-y-auto">
        <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
          {places.map((place) => (
            <Through key={place.machine.id} hub={place.hub} machineId={place.machine.id}>
              <OfMachine place={place} />
            </Through>
          ))}
        </div>
      </div>
    </>
  );
}

function OfMachine({ place }: { place: Place }) {
  const { label, reachable } = place;
  const operator = useCan("operator");
  const read = useCall("schedule/list", { machine: addressOf(place.machine) }, { enabled: reachable });
  const [editing, setEditing] = useState<{ schedule?: Schedule }>();
  const all = read.value?.schedules;
  return (
    <section aria-label={`Schedules on ${label}`} className="space-y-2">
      <div className="flex min-h-8 items-center justify-between gap-3">
        <h2 className="truncate font-semibold">{label}</h2>
        {operator && reachable && (
          <Button small onClick={() => setEditing({})}>
            <Plus className="size-3.5" /> New schedule
          </Button>
        )}
      </div>
      <Away className="box px-4 py-3">It runs its schedules by itself, and they show once it is back.</Away>
      {reachable && <Loading of={read} />}
      {all?.length === 0 && (
        <Blank>
          There is none yet. A schedule runs a prompt or a workflow at set times, and each result comes to the inbox.
        </Blank>
      )}
      <ul className="box divide-y empty:hidden">
        {all?.map((schedule) => (
          <ScheduleItem key={schedule.id} schedule={schedule} onEdit={() => setEditing({ schedule })} />
        ))}
      </ul>
      {editing && <ScheduleDialog place={place} schedule={editing.schedule} onClose={() => setEditing(undefined)} />}
    </section>
  );
}
