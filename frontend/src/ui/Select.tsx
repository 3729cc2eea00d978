import { ChevronDown } from "lucide-react";

interface Props<T extends string> {
  label: string;
  /** Keeps the label for screen readers alone. */
  bare?: boolean;
  value: T;
  /** What each value is called. */
  options: Record<T, string>;
  onChange(value: T): void;
}

export function Select<T extends string>({ label, bare, value, options, onChange }: Props<T>) {
  return (
    <label className="relative block min-w-0">
      <span className={bare ? "sr-only" : "mb-2 block font-medium"}>{label}</span>
      <ChevronDown className="pointer-events-none absolute right-2.5 bottom-2.5 text-dim max-md:bottom-3" />
      <select
        className="field h-[34px] appearance-none truncate pr-7"
        value={value}
        onChange={({ target }) => onChange(target.value as T)}
      >
        {Object.entries<string>(options).map(([value, name]) => (
          <option key={value} value={value}>
            {name}
          </option>
        ))}
      </select>
    </label>
  );
}
