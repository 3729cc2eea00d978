import { useHubState, useMachine } from "../hub/context";
import { Select } from "../ui/Select";
import { useProfiles } from "./useProfiles";
import { summary } from "./wording";

interface Props {
  /** Empty for none. */
  value: string;
  /** What follows the chosen profile's summary. */
  hint?: string;
  onChange(name: string): void;
}

/** A choice among the machine's profiles, if it has any. A hub that is no machine offers those of all that have joined it. */
export function ProfileField({ value, hint, onChange }: Props) {
  const own = useProfiles();
  const all = useHubState(({ profiles }) => profiles);
  const defined = useMachine()
    ? own
    : Object.fromEntries(Object.values(all).flatMap((each) => Object.entries(each ?? {})));
  // A chosen one that the machine lacks stays in view, so that it can be taken off.
  const names = [...new Set([...Object.keys(defined), value])].filter(Boolean);
  if (names.length === 0) return null;
  const options: Record<string, string> = { "": "None", ...Object.fromEntries(names.map((name) => [name, name])) };
  return (
    <div>
      <Select label="Profile" value={value} options={options} onChange={onChange} />
      {value && (
        <p className="mt-1.5 text-xs text-dim wrap-anywhere">
          {summary(defined[value])}. {hint}
        </p>
      )}
    </div>
  );
}
