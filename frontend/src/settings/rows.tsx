import { X } from "lucide-react";
import { type ReactNode, useId, useState } from "react";
import { messageOf } from "../hub/errors";
import { Button, IconButton } from "../ui/Button";
import { Advice, Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { isOn, useSave, useSetting } from "./useConfig";

interface Props {
  /** Its key in config.yaml. */
  name: string;
  label: string;
  /** What it does. */
  children: string;
}

export const Rows = ({ children }: { children: ReactNode }) => <div className="box divide-y">{children}</div>;

/** A setting with the state of saving it. While that goes on, the new value is shown. */
function useRow(name: string) {
  const setting = useSetting(name);
  const saveKey = useSave();
  const [saving, setSaving] = useState<{ value: unknown }>();
  const [error, setError] = useState<string>();
  async function save(value: unknown, was = setting?.value) {
    if (saving) return false;
    setSaving({ value });
    setError(undefined);
    try {
      await saveKey(name, value, was);
      return true;
    } catch (error) {
      // The row says which setting it is.
      setError(messageOf(messageOf(error).replace(`${name}: `, "")));
      return false;
    } finally {
      setSaving(undefined);
    }
  }
  const shown = saving ? saving.value : setting?.value;
  return { setting, shown, error, save, clearError: () => setError(undefined) };
}

function Row(props: {
  label: string;
  about: string;
  id?: string;
  control?: ReactNode;
  error?: string;
  children?: ReactNode;
}) {
  const { label, about, id, control, error, children } = props;
  const Label = id ? "label" : "p";
  return (
    <div className="space-y-2.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-x-6 gap-y-2">
        <div className="min-w-0 flex-1 basis-44">
          <Label htmlFor={id} className="block font-medium">
            {label}
          </Label>
          <p className="text-xs text-dim wrap-anywhere">
            <Advice>{about}</Advice>
          </p>
        </div>
        {control}
      </div>
      {children}
      {error && <Problem message={error} />}
    </div>
  );
}

export function SwitchRow({ name, label, children }: Props) {
  const id = useId();
  const { setting, shown, error, save } = useRow(name);
  if (!setting) return null;
  const control = (
    <label className="-m-3 p-[13px]">
      <input
        id={id}
        type="checkbox"
        disabled={setting.change !== "freely"}
        checked={isOn(shown ?? setting.default)}
        onChange={({ target }) => save(target.checked)}
      />
    </label>
  );
  return <Row label={label} about={children} id={id} control={control} error={error} />;
}

/** The option "" removes the key. */
export function ChoiceRow({ name, label, options, children }: Props & { options: Record<string, string> }) {
  const { setting, shown, error, save } = useRow(name);
  if (!setting) return null;
  const value = String(shown ?? ("" in options ? "" : setting.default));
  const control = (
    <fieldset disabled={setting.change !== "freely"} className="w-48 min-w-0 disabled:text-dim max-md:w-full">
      <Select
        bare
        label={label}
        value={value}
        options={value in options ? options : { ...options, [value]: value }}
        onChange={(chosen) => save(chosen || undefined)}
      />
    </fieldset>
  );
  return <Row label={label} about={children} control={control} error={error} />;
}

/** It is saved by Enter or by leaving it. Emptying it brings the default back. */
export function TextRow({ name, label, none, children }: Props & { none?: string }) {
  const id = useId();
  const { setting, error, save, clearError } = useRow(name);
  // `was` is what the setting said as the typing began. Without it, what it says now is replaced.
  const [draft, setDraft] = useState<{ text: string; was?: unknown }>();
  if (!setting) return null;
  const saved = String(setting.value ?? "");
  const isNumber = typeof setting.default === "number";
  function discard() {
    setDraft(undefined);
    clearError();
  }
  async function submit() {
    const text = draft?.text.trim();
    if (!draft || text === saved) return discard();
    const value = text && isNumber && /^\d+(\.\d+)?$/.test(text) ? Number(text) : text || undefined;
    const worked = await save(value, draft.was);
    // Having been told of a change from elsewhere, the person may save over it.
    setDraft((now) => (worked && now?.text === draft.text ? undefined : now && { text: now.text }));
  }
  const control = (
    <input
      id={id}
      autoComplete="off"
      autoCapitalize="off"
      spellCheck={false}
      disabled={setting.change !== "freely"}
      aria-invalid={Boolean(error)}
      placeholder={none ?? String(setting.default)}
      className="field h-[34px] w-48 disabled:text-dim aria-invalid:border-bad max-md:w-full"
      value={draft?.text ?? saved}
      onChange={({ target }) => setDraft({ text: target.value, was: draft ? draft.was : (setting.value ?? null) })}
      onBlur={() => error || submit()}
      onKeyDown={({ key }) => {
        if (key === "Enter") void submit();
        if (key === "Escape") discard();
      }}
    />
  );
  return <Row label={label} about={children} id={id} control={control} error={error} />;
}

export function ListRow({ name, label, example, children }: Props & { example: string }) {
  const { setting, error, save } = useRow(name);
  const [typed, setTyped] = useState("");
  if (!setting) return null;
  const items: unknown[] = Array.isArray(setting.value) ? setting.value : [];
  async function add() {
    const item = typed.trim();
    if (items.includes(item) || (await save([...items, item]))) setTyped("");
  }
  return (
    <Row label={label} about={children} error={error}>
      <ul aria-label={label} className="divide-y rounded-md border empty:hidden">
        {[...new Set(items)].map((item) => (
          <li key={String(item)} className="flex min-h-8 items-center gap-2 pr-0.5 pl-2.5">
            <code className="min-w-0 flex-1 wrap-anywhere">{String(item)}</code>
            {setting.change !== "never" && (
              <IconButton
                icon={X}
                label={`Remove ${item}`}
                onClick={() => save(items.filter((other) => other !== item))}
              />
            )}
          </li>
        ))}
      </ul>
      {setting.change === "freely" ? (
        <form
          className="flex gap-2"
          onSubmit={(event) => {
            event.preventDefault();
            void add();
          }}
        >
          <input
            aria-label={`Add to ${label}`}
            autoComplete="off"
            autoCapitalize="off"
            spellCheck={false}
            placeholder={example}
            className="field font-mono text-[12.5px]"
            value={typed}
            onChange={({ target }) => setTyped(target.value)}
          />
          <Button type="submit" disabled={!typed.trim()}>
            Add
          </Button>
        </form>
      ) : (
        <p className="text-xs text-dim empty:hidden">
          {items.length === 0 && "None. "}
          {setting.change === "byRemoving" && "Only the machine itself can add one."}
        </p>
      )}
    </Row>
  );
}
