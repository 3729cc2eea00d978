import { useState } from "react";
import { useAgents } from "../agents/useAgents";
import { budgetOf, typedOf } from "../budgets/amounts";
import { BudgetFields } from "../budgets/BudgetFields";
import { modeWithin } from "../hub/access";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { useCall, useRead } from "../hub/useCall";
import { uuid } from "../hub/uuid";
import { FolderField } from "../newsession/FolderField";
import { knownTargets } from "../newsession/targets";
import { ProfileField } from "../profiles/ProfileField";
import { useAccess } from "../profiles/useAccess";
import type { Schedule, SchedulePlan } from "../protocol.gen";
import { mayPlan, modesFor } from "../session/modes";
import { Dialog } from "../ui/Dialog";
import { Choice, Form } from "../ui/Form";
import { tilde } from "../ui/format";
import { Select } from "../ui/Select";
import { toast } from "../ui/toasts";
import { useDebounced } from "../ui/useDebounced";
import { useUnsent } from "../unsent/store";
import { WhenFields } from "./WhenFields";
import { moment, ownZone, timesOf, whenOf } from "./when";

interface Props {
  place: Place;
  /** The one to change. Without it, a new one is made. */
  schedule?: Schedule;
  onClose(): void;
}

/** An agent's name has no space, so this tells a workflow from one in the list of both. */
const workflowLead = "workflow ";

export function ScheduleDialog({ place, schedule, onClose }: Props) {
  const { hub, here, under } = place;
  const machine = addressOf(place.machine);
  const home = place.machine.homeDir;
  const was = schedule?.plan;
  const { catalog } = useAgents();
  const known = knownTargets(useOverview()).filter(({ machineId }) => machineId === place.machine.id);
  const [scheduleId] = useState(() => schedule?.id ?? uuid());
  const [prompt, setPrompt, forgetPrompt] = useUnsent({ name: `schedule ${schedule?.id ?? "new"}` }, was?.prompt ?? "");
  const [form, setForm] = useState({
    name: was?.name ?? "",
    folder: was ? tilde(was.workspace, home) : (known[0]?.folder ?? ""),
    doer: was?.workflow ? workflowLead + was.workflow : was?.agent,
    mode: was?.mode,
    profile: was?.profile ?? "",
    worktree: was?.worktree ?? false,
    skipMissed: was?.skipMissed ?? false,
    when: whenOf(was ?? {}),
    zone: was ? (was.timeZone ?? "") : ownZone(),
    budget: typedOf(was?.budget),
  });
  const edit = (change: Partial<typeof form>) => setForm((form) => ({ ...form, ...change }));

  const workspace = useDebounced(form.folder.trim());
  const team = useCall(
    "team/list",
    { machine, workspace },
    { enabled: Boolean(workspace) && under.length === 0 },
  ).value;
  const agents = catalog?.agents.filter(({ available }) => available) ?? [];
  const doers = Object.fromEntries([
    ...(form.doer ? [[form.doer, form.doer]] : []),
    ...agents.map(({ name, title }) => [name, title]),
    ...(team?.workflows ?? []).map(({ name }) => [workflowLead + name, `Workflow: ${name}`]),
  ]);
  const doer = form.doer ?? catalog?.defaultAgent ?? agents[0]?.name ?? "";
  const workflow = doer.startsWith(workflowLead) ? doer.slice(workflowLead.length) : undefined;
  const agent = agents.find(({ name }) => name === doer);
  const access = useAccess([form.profile, ...under].filter(Boolean));
  const modes = modesFor(mayPlan(agent), access).filter(({ disabled }) => !disabled);
  const mode = modes.find(({ id }) => id === form.mode)?.id ?? modeWithin(access, catalog?.defaultMode ?? "ask");

  const times = { ...timesOf(form.when), timeZone: form.zone || undefined };
  const who = workflow
    ? { workflow }
    : { agent: doer, mode, profile: form.profile || undefined, model: doer === was?.agent ? was.model : undefined };

  async function save() {
    const plan: SchedulePlan = {
      ...times,
      ...who,
      prompt,
      name: form.name,
      workspace: form.folder.trim(),
      worktree: form.worktree,
      skipMissed: form.skipMissed,
      budget: budgetOf(form.budget),
    };
    const { warnings } = await (schedule
      ? hub.call("schedule/update", { machine, scheduleId, plan })
      : hub.call("schedule/add", { machine, scheduleId, ...plan }));
    forgetPrompt(prompt);
    for (const warning of warnings) toast(warning);
    onClose();
  }

  const trial = useDebounced(JSON.stringify({ ...times, ...who, workspace }));
  const tryOut = () => hub.call("schedule/add", { ...JSON.parse(trial), machine, prompt: "Try", dryRun: true });
  const isComplete = Boolean(workspace && doer && (times.cron || times.at));
  const tried = useRead("schedule/add", ["trial", machine, trial], tryOut, { enabled: isComplete });

  return (
    <Dialog title={schedule ? "Edit the schedule" : "New schedule"} onClose={onClose}>
      <Form long action={schedule ? "Save" : "Add schedule"} disabled={!prompt.trim() || !isComplete} onSubmit={save}>
        <textarea
          aria-label="Prompt"
          rows={3}
          className="field block scroll-mb-20 px-3 py-2.5"
          placeholder="What should be done each time?"
          value={prompt}
          onChange={({ target }) => setPrompt(target.value)}
        />
        <div className="space-y-1.5">
          <WhenFields
            value={form.when}
            zone={form.zone}
            onChange={(when) => edit({ when })}
            onZone={(zone) => edit({ zone })}
          />
          <p role="status" className={`min-h-4 text-xs wrap-anywhere ${tried.error ? "text-bad" : "text-dim"}`}>
            {tried.error ?? (tried.value && `It runs ${tried.value.schedule.next.map(moment).join(" · ")}`)}
          </p>
        </div>
        <FolderField
          value={form.folder}
          recent={known.slice(0, 4).map(({ folder }) => folder)}
          home={home}
          here={here}
          onChange={(folder) => edit({ folder })}
        />
        <div className="grid grid-cols-2 gap-3">
          <Select<string> label="Agent or workflow" value={doer} options={doers} onChange={(doer) => edit({ doer })} />
          {!workflow && (
            <Select<string>
              label="Mode"
              value={mode}
              options={Object.fromEntries(modes.map(({ id, name }) => [id, name]))}
              onChange={(mode) => edit({ mode })}
            />
          )}
        </div>
        {!workflow && <ProfileField value={form.profile} onChange={(profile) => edit({ profile })} />}
        <BudgetFields value={form.budget} agent={agent} onChange={(budget) => edit({ budget })} />
        <div className="grid gap-2 md:grid-cols-2">
          <Choice label="In its own worktree" checked={form.worktree} onChange={(worktree) => edit({ worktree })}>
            Each run gets a new branch.
          </Choice>
          <Choice label="Skip a missed run" checked={form.skipMissed} onChange={(skipMissed) => edit({ skipMissed })}>
            It is reported, and not run late.
          </Choice>
        </div>
        <label className="block">
          <span className="mb-2 block font-medium">Name</span>
          <input
            className="field h-[34px] scroll-mb-20"
            placeholder="From the prompt"
            value={form.name}
            onChange={({ target }) => edit({ name: target.value })}
          />
        </label>
      </Form>
    </Dialog>
  );
}
