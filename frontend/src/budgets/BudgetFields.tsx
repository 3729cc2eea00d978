import type { AgentInfo } from "../protocol.gen";
import type { Typed } from "./amounts";

const parts = [
  ["cost", "Cost in dollars", "5.00"],
  ["tokens", "Tokens", "500k"],
  ["time", "Working time", "2h"],
] as const;

interface Props {
  value: Typed;
  /** The agent that is to be held to it, if that is known. */
  agent?: AgentInfo;
  onChange(value: Typed): void;
}

export function BudgetFields({ value, agent, onChange }: Props) {
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1 font-medium">Budget</legend>
      <div className="grid grid-cols-3 gap-2">
        {parts.map(([part, label, example]) => (
          <label key={part} className="flex min-w-0 flex-col justify-end">
            <span className="mb-1 block text-xs text-dim">{label}</span>
            <input
              className="field h-[34px]"
              autoComplete="off"
              placeholder={`e.g. ${example}`}
              value={value[part]}
              onChange={({ target }) => onChange({ ...value, [part]: target.value })}
            />
          </label>
        ))}
      </div>
      <p className="mt-1.5 text-xs text-dim">
        Reaching one stops the work and asks you. An empty one is the machine’s default, and 0 is no limit.
      </p>
      {agent?.noCost && /[1-9]/.test(value.cost) && (
        <p role="status" className="mt-1.5 text-xs text-need">
          {agent.title} {agent.preset ? "reports no cost" : "has reported no cost since the daemon started"}, so only a
          budget of tokens or time stops it.
        </p>
      )}
    </fieldset>
  );
}
