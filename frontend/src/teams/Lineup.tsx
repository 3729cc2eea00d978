import { TriangleAlert } from "lucide-react";
import { useCatalog } from "../hub/context";
import type { ListedWorkflow, TeamSurvey, Worker } from "../protocol.gen";
import { modeName } from "../session/modes";
import { Choice } from "../ui/Form";
import { Advice, Problem } from "../ui/Problem";
import { Visible } from "../ui/Visible";
import { Steps } from "./Steps";

interface Props {
  survey: TeamSurvey;
  /** Without one it is a mix. */
  workflow?: ListedWorkflow;
  mix: string[];
  onWorkflow(name: string): void;
  onMix(names: string[]): void;
}

/** Chooses who does the task: one of a folder's workflows, or a mix from its roster. */
export function Lineup({ survey: { workers, workflows, warnings }, workflow, mix, onWorkflow, onMix }: Props) {
  const catalog = useCatalog();
  function about({ kind, agent, model, mode, command, artifacts }: Worker) {
    const title = catalog?.agents.find(({ name }) => name === agent)?.title ?? agent;
    const parts =
      kind === "agent"
        ? [title, model, mode && `${modeName(mode)} mode`]
        : [command?.join(" "), artifacts && `needs ${artifacts.join(", ")}`];
    return parts.filter(Boolean).join(" · ");
  }
  return (
    <>
      <fieldset hidden={workflows.length === 0} className="min-w-0 wrap-anywhere">
        <legend className="mb-2 font-medium">How</legend>
        <div className="grid gap-2 md:grid-cols-2">
          {workflows.map(({ name, description, fault }) => (
            <Choice
              key={name}
              group="how"
              label={name}
              checked={name === workflow?.name}
              onChange={() => onWorkflow(name)}
            >
              {fault ? <span className="text-bad">This workflow has a fault</span> : description || "A workflow"}
            </Choice>
          ))}
          <Choice group="how" label="A mix" checked={!workflow} onChange={() => onWorkflow("")}>
            Compare several agents’ results
          </Choice>
        </div>
      </fieldset>
      {workflow?.fault ? (
        <Problem message={`${workflow.fault}\nCorrect the file, and check again.`} />
      ) : workflow ? (
        <section aria-label="Steps" className="rounded-lg bg-sunk p-3 text-xs">
          <Steps steps={workflow.steps} />
        </section>
      ) : (
        (["agent", "gate"] as const).map((kind) => {
          const rows = workers.filter((worker) => worker.kind === kind);
          return (
            rows.length > 0 && (
              <fieldset key={kind} className="min-w-0 wrap-anywhere">
                <legend className="mb-2 font-medium">
                  {kind === "agent" ? "Agents, each of which does the task" : "Gates, run on each result"}
                </legend>
                <div className="grid gap-2 md:grid-cols-2">
                  {rows.map((worker) => (
                    <Choice
                      key={worker.name}
                      label={worker.name}
                      checked={mix.includes(worker.name)}
                      onChange={(on) => onMix(on ? [...mix, worker.name] : mix.filter((name) => name !== worker.name))}
                    >
                      <Visible>{about(worker)}</Visible>
                      <span className="line-clamp-2">{worker.purpose}</span>
                    </Choice>
                  ))}
                </div>
              </fieldset>
            )
          );
        })
      )}
      {warnings.length > 0 && (
        <div className="flex gap-2.5 rounded-lg bg-sunk px-3 py-2.5 text-xs">
          <TriangleAlert className="text-dim" />
          <div className="min-w-0 space-y-1 wrap-anywhere">
            <p className="font-medium">A run that uses one of these cannot start</p>
            {warnings.map((warning) => (
              <p key={warning} className="text-dim">
                <Advice>{warning}</Advice>
              </p>
            ))}
          </div>
        </div>
      )}
    </>
  );
}
