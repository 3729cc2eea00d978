import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { Through } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { Header } from "../shell/Header";
import { go, type MachineRoute } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Picker } from "../ui/Menu";
import { Empty } from "../ui/Problem";

interface Props {
  title: string;
  route: MachineRoute;
  /** What else is in the title bar. */
  actions?: ReactNode;
  children(place: Place): ReactNode;
}

/** A page about one machine at a time: the one that the route names, or else the first that is online. */
export function MachinePage({ title, route: { page, id }, actions, children }: Props) {
  const places = useOverview(({ places }) => places);
  const place =
    places.find(({ machine }) => machine.id === id) ?? places.find(({ machine }) => machine.online) ?? places[0];
  if (!place) {
    return (
      <>
        <Header title={title} />
        <NoMachine />
      </>
    );
  }
  return (
    <Through hub={place.hub} machineId={place.machine.id}>
      <Header title={title}>
        {places.length > 1 && (
          // A long name gives way to the title and the actions.
          <div className="flex min-w-0 flex-1 *:[button]:min-w-0 *:[button]:shrink">
            <Picker
              label="Machine"
              value={place.machine.id}
              options={places.map(({ machine, label }) => ({ id: machine.id, name: label }))}
              onChange={(id) => go({ page, id })}
            >
              On {place.label}
            </Picker>
          </div>
        )}
        {actions}
      </Header>
      {children(place)}
    </Through>
  );
}

/** A team hub runs no agents itself, and so starts out with no machine. */
export function NoMachine() {
  return (
    <Empty icon={Server} title="No machine has joined yet">
      <p>This hub runs no agents itself. Sessions run on the machines that an admin invites to it.</p>
      <Button className="text-text" onClick={() => go({ page: "machines" })}>
        Go to machines
      </Button>
    </Empty>
  );
}
