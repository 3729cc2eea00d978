import { Plus, X } from "lucide-react";
import { Button, IconButton } from "../ui/Button";

export interface HeaderRow {
  id: number;
  name: string;
  value: string;
  /** Whether the hub has a value for it, which is never shown. */
  saved: boolean;
}

export const savedRows = (names: string[] = []): HeaderRow[] =>
  names.map((name, id) => ({ id, name, value: "", saved: true }));

/** What `provider/save` needs to turn the saved headers into these rows. An empty value removes a header. */
export function headerChanges(saved: string[], rows: HeaderRow[]) {
  const changes = new Map(saved.map((name) => [name, ""]));
  const seen = new Set<string>();
  for (const row of rows) {
    const name = row.name.trim().toLowerCase();
    const value = row.value.trim();
    if (seen.has(name)) throw new Error(`The header ${name} is given twice.`);
    seen.add(name);
    if (value) changes.set(name, value);
    else if (row.saved) changes.delete(name);
    else throw new Error(`The header ${name} needs a value.`);
  }
  return Object.fromEntries(changes);
}

interface Props {
  rows: HeaderRow[];
  /** Whether the saved values still count, which they do not at a new address. */
  keeps: boolean;
  hint: string;
  onChange(rows: HeaderRow[]): void;
}

const input = "field min-w-0 flex-1 font-mono text-[12.5px]";

/** A row that has just been added is there to be typed in. */
const focus = (field: HTMLInputElement | null) => field?.focus();

export function HeaderFields({ rows, keeps, hint, onChange }: Props) {
  const edit = (id: number, change: Partial<HeaderRow>) =>
    onChange(rows.map((row) => (row.id === id ? { ...row, ...change } : row)));
  const add = () => onChange([...rows, { id: (rows.at(-1)?.id ?? 0) + 1, name: "", value: "", saved: false }]);

  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="font-medium">Headers</legend>
      {rows.map(({ id, name, value, saved }, at) => (
        <div key={id} className="flex items-center gap-2">
          <input
            aria-label={`Name of header ${at + 1}`}
            placeholder="Name"
            required
            readOnly={saved}
            ref={saved ? undefined : focus}
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            className={input}
            value={name}
            onChange={({ target }) => edit(id, { name: target.value })}
          />
          <input
            aria-label={`Value of header ${at + 1}`}
            type="password"
            placeholder={saved && keeps ? "Unchanged" : "Value"}
            required={!(saved && keeps)}
            autoComplete="off"
            className={input}
            value={value}
            onChange={({ target }) => edit(id, { value: target.value })}
          />
          <IconButton
            icon={X}
            label={`Remove header ${at + 1}`}
            onClick={() => onChange(rows.filter((row) => row.id !== id))}
          />
        </div>
      ))}
      <div className="flex items-center gap-3">
        <Button small onClick={add}>
          <Plus className="size-3.5" /> Add a header
        </Button>
        <p className="min-w-0 flex-1 text-xs text-dim">{hint}</p>
      </div>
    </fieldset>
  );
}
