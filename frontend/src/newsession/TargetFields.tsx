import { useOverview } from "../hub/hubs";
import { workplaces } from "../hub/overview";
import { Choices } from "../ui/Form";
import { Select } from "../ui/Select";
import { machineOptions } from "./options";
import { keyOf, type Target, targetOn } from "./targets";

export interface TargetProps {
  known: Target[];
  target: Target;
  onTarget(target: Target): void;
}

const another = "another";

/** One of the folders that have had a session, on any machine. Typing its name picks it. */
export function ProjectField({ known, target, onTarget }: TargetProps) {
  const places = workplaces(useOverview());
  function nameOf({ machineId, folder }: Target) {
    const place = places.find(({ machine }) => machine.id === machineId);
    const lastName = (path: string) => path.split(/[/\\]/).at(-1);
    const isShared = known.some(
      (other) =>
        other.machineId === machineId && other.folder !== folder && lastName(other.folder) === lastName(folder),
    );
    const name = isShared ? `${lastName(folder)} (${folder})` : lastName(folder) || folder;
    return places.length > 1 ? `${name} on ${place?.label}${place?.reachable ? "" : ", offline"}` : name;
  }
  const options = known.map((one) => [keyOf(one), nameOf(one)] as const).sort(([, a], [, b]) => a.localeCompare(b));
  return (
    <Select
      label="Project"
      value={target.typed ? another : keyOf(target)}
      options={{ ...Object.fromEntries(options), [another]: "Another folder…" }}
      onChange={(key) => onTarget(known.find((one) => keyOf(one) === key) ?? { ...target, typed: true })}
    />
  );
}

export function MachineField({ known, target, onTarget }: TargetProps) {
  const places = workplaces(useOverview());
  if (places.length < 2) return null;
  return (
    <Choices
      legend="Machine"
      value={target.machineId}
      options={machineOptions(places)}
      onChange={(machineId) => onTarget({ ...targetOn(machineId, known), typed: true })}
    />
  );
}
