import { type ComponentProps, type ReactNode, useId } from "react";
import { Button } from "./Button";
import { Problem } from "./Problem";
import { Busy } from "./Status";
import { useAction } from "./useAction";

interface FormProps {
  /** What the button that submits it says. */
  action: string;
  onSubmit(): Promise<unknown>;
  /** Shown opposite that button. */
  aside?: ReactNode;
  /** What is said there instead while it is being submitted. */
  doing?: string;
  disabled?: boolean;
  /** Keeps the button in view, in a dialog that may be taller than the window. */
  long?: boolean;
  children: ReactNode;
}

export function Form({ action, onSubmit, aside, doing, disabled, long, children }: FormProps) {
  const { run, busy, error } = useAction(onSubmit);
  return (
    <form className="space-y-4" onSubmit={run}>
      {children}
      <div
        className={`space-y-4 ${long ? "sticky -bottom-3 -mx-5 -mb-5 rounded-b-lg border-t bg-raised px-5 py-3" : ""}`}
      >
        {error && <Problem message={error} />}
        <div className="flex gap-2">
          {busy && doing ? <Busy>{doing}</Busy> : aside}
          <Button type="submit" look="main" className="ml-auto" disabled={busy || disabled}>
            {action}
          </Button>
        </div>
      </div>
    </form>
  );
}

interface FieldProps extends Pick<ComponentProps<"input">, "required" | "placeholder" | "type" | "autoFocus"> {
  label: string;
  hint?: string;
  /** Makes it a field of several lines. */
  rows?: number;
  value: string;
  onChange(value: string): void;
}

/** A field for a name, an address or a link, none of which a keyboard should correct. */
export function Field({ label, hint, onChange, ...rest }: FieldProps) {
  const id = useId();
  const Control = rest.rows ? "textarea" : "input";
  return (
    <div>
      <label htmlFor={id} className="mb-2 block font-medium">
        {label}
      </label>
      <Control
        id={id}
        aria-describedby={hint && `${id}-hint`}
        autoComplete="off"
        autoCapitalize="off"
        spellCheck={false}
        className="field block resize-none font-mono text-[12.5px]"
        onChange={({ target }) => onChange(target.value)}
        {...rest}
      />
      {hint && (
        <p id={`${id}-hint`} className="mt-1.5 text-xs text-dim">
          {hint}
        </p>
      )}
    </div>
  );
}

interface ChoiceProps {
  label: string;
  /** The radio group that it is in. Without one it is a checkbox. */
  group?: string;
  checked: boolean;
  onChange(checked: boolean): void;
  /** What choosing it means. */
  children: ReactNode;
}

export function Choice({ label, group, checked, onChange, children }: ChoiceProps) {
  return (
    <label className="choice">
      <input
        type={group ? "radio" : "checkbox"}
        name={group}
        className="mt-1"
        checked={checked}
        onChange={({ target }) => onChange(target.checked)}
      />
      <span>
        {label} <span className="block text-xs text-dim">{children}</span>
      </span>
    </label>
  );
}

interface ChoicesProps {
  legend: string;
  value?: string;
  /** One that is `unavailable` says why. */
  options: { id: string; name: string; unavailable?: string }[];
  onChange(id: string): void;
  children?: ReactNode;
}

/** One of a few things that need no explaining, such as machines or agents. */
export function Choices({ legend, value, options, onChange, children }: ChoicesProps) {
  return (
    <fieldset>
      <legend className="mb-2 font-medium">{legend}</legend>
      <div className="grid grid-cols-2 gap-2 md:grid-cols-3">
        {options.map(({ id, name, unavailable }) => (
          <label key={id} className="choice items-center" title={name}>
            <input
              type="radio"
              name={legend}
              disabled={Boolean(unavailable)}
              checked={id === value}
              onChange={() => onChange(id)}
            />
            <span className="truncate">{name}</span>
            {unavailable && <span className="ml-auto text-xs">{unavailable}</span>}
          </label>
        ))}
      </div>
      {children}
    </fieldset>
  );
}
