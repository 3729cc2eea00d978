import { useId, useState } from "react";
import { budgetOf, typedOf } from "../budgets/amounts";
import { BudgetFields } from "../budgets/BudgetFields";
import { openSession } from "../history/actions";
import { Through } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { useRead } from "../hub/useCall";
import { uuid } from "../hub/uuid";
import { Away } from "../machines/Away";
import { FolderField } from "../newsession/FolderField";
import { machineOptions } from "../newsession/options";
import type { TeamSurvey } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Choices, Form } from "../ui/Form";
import { tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { useAction } from "../ui/useAction";
import { useDebounced } from "../ui/useDebounced";
import { useUnsent } from "../unsent/store";
import { originOf } from "../worktrees/origin";
import { Lineup } from "./Lineup";
import { teamPlaces } from "./membership";

export function NewRun() {
  const places = teamPlaces(useOverview());
  const [chosen, setChosen] = useState(places.find(({ reachable }) => reachable)?.machine.id);
  const place = places.find(({ machine }) => machine.id === chosen) ?? places[0];
  return (
    <Dialog title="New team run" onClose={dismiss}>
      {places.length > 1 && (
        <div className="mb-4">
          <Choices legend="Machine" value={place?.machine.id} options={machineOptions(places)} onChange={setChosen} />
        </div>
      )}
      {place && (
        <Through key={place.machine.id} hub={place.hub} machineId={place.machine.id}>
          <RunForm place={place} />
        </Through>
      )}
    </Dialog>
  );
}

/** A name for a run's folder that sorts by time, as those do that the daemon picks. */
const newId = () =>
  `${new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "-")}-${uuid().slice(0, 4)}`;

function RunForm({ place: { hub, machine: owner, here, reachable } }: { place: Place }) {
  const [task, setTask, forget] = useUnsent({ name: "teamTask" }, "");
  const machine = addressOf(owner);
  const folders = [...useOverview(({ sessions }) => sessions).values()].flatMap(({ session }) =>
    session.machineId === owner.id ? originOf(session) : [],
  );
  const recent = [...new Set(folders)].slice(0, 4);
  const [typed, setTyped] = useState(tilde(recent[0] ?? "", owner.homeDir));
  const workspace = useDebounced(typed.trim());
  const [id] = useState(newId);
  const taskId = useId();

  // A fault in the roster is an answer too, and stays on show while it is checked again.
  async function read(): Promise<{ survey?: TeamSurvey; failure?: unknown }> {
    try {
      return { survey: await hub.call("team/list", { machine, workspace }) };
    } catch (failure) {
      return { failure };
    }
  }
  const enabled = Boolean(workspace) && reachable;
  const { value = {}, reload } = useRead("team/list", ["survey or fault", machine, workspace], read, { enabled });
  const { survey, failure } = workspace === typed.trim() ? value : {};
  const staffed = survey && survey.workers.length + survey.workflows.length > 0;
  const init = useAction(() => hub.call("team/init", { machine, workspace }));

  /** An empty name stands for a mix. */
  const [wanted, setWanted] = useState<string>();
  const workflow = survey?.workflows.find(({ name, fault }) => (wanted === undefined ? !fault : name === wanted));
  const [ticked, setTicked] = useState<string[]>([]);
  const mix = survey?.workers.map(({ name }) => name).filter((name) => ticked.includes(name)) ?? [];

  const [budget, setBudget] = useState(typedOf());
  const [worktree, setWorktree] = useState(false);

  async function start() {
    const lineup = workflow ? { workflow: workflow.name, worktree: worktree || undefined } : { mix };
    const params = { machine, workspace, task, id, budget: budgetOf(budget), ...lineup };
    const { session } = await hub.insist("team/start", params);
    forget(task);
    if (session) openSession(hub, session);
  }

  const advice = kindOf(failure) === "session_config_invalid" ? "\nCorrect the file, and check again." : "";
  return (
    <Form
      long
      action="Start run"
      doing="Starting…"
      disabled={!task.trim() || (workflow ? Boolean(workflow.fault) : mix.length === 0)}
      onSubmit={start}
      aside={
        Boolean(survey || failure) && (
          <Button look="quiet" className="-ml-3" onClick={reload}>
            Check again
          </Button>
        )
      }
    >
      <FolderField value={typed} recent={recent} home={owner.homeDir} here={here} onChange={setTyped} />
      <Away>A run can be started once it is back.</Away>
      {(staffed || task) && (
        <div>
          <label htmlFor={taskId} className="mb-2 block font-medium">
            Task
          </label>
          <textarea
            id={taskId}
            rows={3}
            className="field block scroll-mb-20"
            placeholder="What should the team do?"
            value={task}
            onChange={({ target }) => setTask(target.value)}
          />
        </div>
      )}
      {!typed.trim() ? (
        <p className="text-dim">Choose a folder, to see the agents and gates of its team.</p>
      ) : failure ? (
        <Problem message={messageOf(failure) + advice} />
      ) : !survey ? (
        reachable && <Busy>Reading its roster…</Busy>
      ) : staffed ? (
        <>
          <Lineup survey={survey} workflow={workflow} mix={mix} onWorkflow={setWanted} onMix={setTicked} />
          {!workflow &&
            survey.workers.filter(({ name, kind }) => kind === "agent" && mix.includes(name)).length > 1 && (
              <p className="text-dim">
                In a repository, each agent works in a worktree that begins at the last commit. Uncommitted work is left
                out.
              </p>
            )}
          {workflow && (
            <Choice label="In its own worktree" checked={worktree} onChange={setWorktree}>
              The team works on a branch of its own, apart from your files.
            </Choice>
          )}
          <BudgetFields value={budget} onChange={setBudget} />
        </>
      ) : (
        <div className="space-y-2.5 rounded-lg bg-sunk p-3.5">
          <p className="font-medium">This folder has no team yet</p>
          <p className="text-dim">
            A team is a few files in <code className="text-text">.switchboard</code>. The example has a writer, a
            reviewer, a gate that runs the tests, and a workflow that ties them together.
          </p>
          <Button disabled={init.busy} onClick={init.run}>
            Write an example team
          </Button>
          {init.error && <Problem message={init.error} />}
        </div>
      )}
    </Form>
  );
}
