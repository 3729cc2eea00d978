import { useState } from "react";
import { useHubState } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { Offer, ProposeResult } from "../protocol.gen";
import { Dialog } from "../ui/Dialog";
import { plural, tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { Busy } from "../ui/Status";
import { Visible } from "../ui/Visible";
import { originOf } from "../worktrees/origin";
import { subjectOf } from "./drafts";
import { RuleForm } from "./RuleForm";

interface Project {
  label: string;
  machine?: string;
  workspace?: string;
}

/** The folders that the hub's sessions work in, the latest first, and then all of them together. */
function useProjects(): Project[] {
  const sessions = useHubState((state) => state.sessions);
  const machines = useHubState((state) => state.machines);
  const projects = new Map<string, Project>();
  for (const session of Object.values(sessions).toSorted((a, b) => b.createdAt.localeCompare(a.createdAt))) {
    const machine = machines.find(({ id }) => id === session.machineId);
    if (!machine) continue;
    const workspace = originOf(session);
    const label = tilde(workspace, machine.homeDir) + (machines.length > 1 ? ` on ${machine.name}` : "");
    projects.set(label, { label, machine: machine.name, workspace });
  }
  return [...projects.values(), { label: "All projects, from past requests alone" }];
}

/** Offers rules in bulk, from a project's own scripts and from what was approved there. */
export function Offers({ onClose }: { onClose(): void }) {
  const [projects] = useState(useProjects());
  const [chosen, setChosen] = useState(projects[0]?.label ?? "");
  const { machine, workspace } = projects.find(({ label }) => label === chosen) ?? {};
  const { value, error, retry } = useCall("rule/propose", { machine, workspace });
  return (
    <Dialog title="Rules that would save prompts" onClose={onClose}>
      <div className="space-y-4">
        <Select<string>
          label="Project"
          value={chosen}
          options={Object.fromEntries(projects.map(({ label }) => [label, label]))}
          onChange={setChosen}
        />
        {error ? <Problem message={error} retry={retry} /> : !value && <Busy>Looking through past requests…</Busy>}
        {value && value.skipped.length > 0 && (
          <details>
            <summary className="text-dim">{value.skipped.length} left out, and why</summary>
            <p className="verbatim pt-2 text-xs leading-5">
              <Visible>{value.skipped.join("\n")}</Visible>
            </p>
          </details>
        )}
        {value?.offers.length === 0 && (
          <p>
            There is nothing to offer. Offers come from a project’s scripts, and from what you approve more than once.
          </p>
        )}
        {value && value.offers.length > 0 && <Choice key={chosen} proposal={value} onSaved={onClose} />}
      </div>
    </Dialog>
  );
}

function Choice({ proposal: { offers, scope }, onSaved }: { proposal: ProposeResult; onSaved(): void }) {
  const [without, setWithout] = useState<Offer[]>([]);
  const rules = offers.filter((offer) => !without.includes(offer)).map(({ rule }) => rule);
  return (
    <RuleForm rules={rules} initialScope={scope} onSaved={onSaved}>
      <p className="text-dim">Tests and scripts run the project’s code as you, and an agent may have written it.</p>
      <ul aria-label={plural(offers.length, "offer")} className="box max-h-52 overflow-y-auto py-1">
        {offers.map((offer) => (
          <li key={subjectOf(offer.rule)}>
            <label className="flex cursor-pointer items-baseline gap-2.5 px-3 py-1 hover:bg-sel">
              <input
                type="checkbox"
                className="self-center"
                checked={!without.includes(offer)}
                onChange={({ target }) =>
                  setWithout(target.checked ? without.filter((other) => other !== offer) : [...without, offer])
                }
              />
              <span className="min-w-0 flex-1 wrap-anywhere">
                <code>
                  <Visible>{subjectOf(offer.rule)}</Visible>
                </code>
                {offer.caution && <span className="ml-2 text-xs text-dim">{offer.caution}</span>}
              </span>
              <span className="max-w-[45%] truncate text-xs text-dim tabular-nums">
                {offer.saves > 0 && `saves ${offer.saves} · `}
                <Visible>{offer.source}</Visible>
              </span>
            </label>
          </li>
        ))}
      </ul>
    </RuleForm>
  );
}
