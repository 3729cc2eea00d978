import { Select } from "../ui/Select";
import { repeats, type When } from "./when";

const fields = {
  daily: ["time", "At", "time"],
  weekdays: ["time", "At", "time"],
  once: ["at", "At, in this device’s time", "datetime-local"],
  cron: ["cron", "Cron line", "text"],
  hourly: undefined,
} as const;

interface Props {
  value: When;
  /** Empty for the machine's own. */
  zone: string;
  onChange(value: When): void;
  onZone(zone: string): void;
}

export function WhenFields({ value, zone, onChange, onZone }: Props) {
  const field = fields[value.repeat];
  const zones = [...new Set([zone, "UTC", ...Intl.supportedValuesOf("timeZone")])].filter(Boolean).sort();
  return (
    <div className="grid grid-cols-2 gap-3 md:auto-cols-fr md:grid-flow-col md:grid-cols-none">
      <Select
        label="When"
        value={value.repeat}
        options={repeats}
        onChange={(repeat) => onChange({ ...value, repeat })}
      />
      {field && (
        <label className="min-w-0">
          <span className="mb-2 block truncate font-medium">{field[1]}</span>
          <input
            type={field[2]}
            className="field h-[34px]"
            placeholder="30 2 * * 1-5"
            value={value[field[0]]}
            onChange={({ target }) => onChange({ ...value, [field[0]]: target.value })}
          />
        </label>
      )}
      {field && value.repeat !== "once" && (
        <Select
          label="Time zone"
          value={zone}
          options={{ "": "The machine’s own", ...Object.fromEntries(zones.map((name) => [name, name])) }}
          onChange={onZone}
        />
      )}
    </div>
  );
}
