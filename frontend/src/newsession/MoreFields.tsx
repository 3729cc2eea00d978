import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Field } from "../ui/Form";
import { Select } from "../ui/Select";

export interface More {
  name: string;
  from: string;
  approvalTimeout: string;
}

const timeouts: Record<string, string> = {
  "": "Default",
  "1m": "Expire after 1 minute",
  "5m": "Expire after 5 minutes",
  "30m": "Expire after 30 minutes",
  "2h": "Expire after 2 hours",
};

/** What few sessions need. */
export function MoreFields({
  value,
  onChange,
  children,
}: {
  value: More;
  onChange(change: Partial<More>): void;
  children: ReactNode;
}) {
  return (
    <details className="group/more">
      <summary className="flex w-fit list-none items-center gap-1 rounded py-1 text-dim hover:text-text max-md:py-2.5 [&::-webkit-details-marker]:hidden">
        <ChevronRight className="size-3 group-open/more:rotate-90" /> More options
      </summary>
      <div className="space-y-4 pt-3">
        {children}
        <Field
          label="From an issue or a pull request"
          placeholder="Its number or link, if any"
          hint={
            value.from
              ? "You get a first message to read and send. A pull request gets a worktree on its last commit."
              : undefined
          }
          value={value.from}
          onChange={(from) => onChange({ from })}
        />
        <div className="grid gap-3 md:grid-cols-2">
          <label>
            <span className="mb-2 block font-medium">Name</span>
            <input
              className="field h-[34px]"
              placeholder="From the agent"
              value={value.name}
              onChange={({ target }) => onChange({ name: target.value })}
            />
          </label>
          <Select
            label="Unanswered requests"
            value={value.approvalTimeout}
            options={timeouts}
            onChange={(approvalTimeout) => onChange({ approvalTimeout })}
          />
        </div>
      </div>
    </details>
  );
}
