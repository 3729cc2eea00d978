import type { Place } from "../hub/overview";

export const machineOptions = (places: Pick<Place, "machine" | "label" | "reachable">[]) =>
  places.map(({ machine, label, reachable }) => ({
    id: machine.id,
    name: label,
    unavailable: reachable ? undefined : "offline",
  }));
