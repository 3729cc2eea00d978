import { type FormEvent, useMemo, useState } from "react";
import { useAgents } from "../agents/useAgents";
import { modeWithin } from "../hub/access";
import { Through, useCatalog } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { type Place, workplaces } from "../hub/overview";
import { uuid } from "../hub/uuid";
import { Away } from "../machines/Away";
import { useModels } from "../models/useModels";
import { ProfileField } from "../profiles/ProfileField";
import { useAccess, useAccessReads, useAnswered } from "../profiles/useAccess";
import { useProfiles } from "../profiles/useProfiles";
import { summary, theProfiles } from "../profiles/wording";
import type { Mode } from "../protocol.gen";
import { createFrom } from "../pulls/createFrom";
import { mayPlan, modesFor } from "../session/modes";
import { dismiss, go, show, useNavigation } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choices, Field } from "../ui/Form";
import { tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { Busy } from "../ui/Status";
import { useUnsent } from "../unsent/store";
import { originOf } from "../worktrees/origin";
import { useWanted, WorktreeField } from "../worktrees/WorktreeField";
import { BuiltinFields, type BuiltinSettings } from "./BuiltinFields";
import { FirstMode } from "./FirstMode";
import { FolderField } from "./FolderField";
import { FolderState } from "./FolderState";
import { machineOptions } from "./options";

const timeouts: Record<string, string> = {
  "": "Default",
  "1m": "Expire after 1 minute",
  "5m": "Expire after 5 minutes",
  "30m": "Expire after 30 minutes",
  "2h": "Expire after 2 hours",
};

export function NewSession({ machineId, agent }: { machineId?: string; agent?: string }) {
  const overview = useOverview();
  const places = workplaces(overview);
  const [chosen, setChosen] = useState(() => {
    const { route } = useNavigation.getState();
    const open = route.page === "session" ? overview.sessions.get(route.id)?.place : undefined;
    const reachable = places.filter(({ reachable }) => reachable);
    return machineId ?? (reachable.find(({ machine }) => machine.id === open?.machine.id) ?? reachable[0])?.machine.id;
  });
  const place = places.find(({ machine }) => machine.id === chosen) ?? places[0];
  return (
    <Dialog title="New session" onClose={dismiss}>
      {places.length > 1 && (
        <div className="mb-5">
          <Choices legend="Machine" value={place?.machine.id} options={machineOptions(places)} onChange={setChosen} />
        </div>
      )}
      {place && (
        <Through key={place.machine.id} hub={place.hub} machineId={place.machine.id}>
          <Steps place={place} suggested={agent} />
        </Through>
      )}
    </Dialog>
  );
}

function Steps({ place, suggested }: { place: Place; suggested?: string }) {
  const catalog = useCatalog();
  const { configure } = useAccess();
  const hasAgent = catalog?.agents.some(({ available }) => available);
  if (catalog?.modeUnchosen && hasAgent && configure && place.reachable) return <FirstMode place={place} />;
  return <SessionForm place={place} suggested={suggested} />;
}

/** What a new session under the chosen profile would allow. Every choice is asked about ahead, so picking is instant. */
function useChoice(chosen: string, under: string[]) {
  const profilesWith = (name: string) => [...new Set([name, ...under])].filter(Boolean);
  const choices = new Set(["", ...Object.keys(useProfiles()), chosen]);
  const { error } = useAccessReads([...choices].map(profilesWith));
  const profiles = profilesWith(chosen);
  const answered = useAnswered(profiles);
  return { access: useAccess(profiles), awaited: profiles.length > 0 && !answered && !error };
}

function SessionForm({ place: { hub, machine, here, under }, suggested }: { place: Place; suggested?: string }) {
  const { catalog, error: unlisted } = useAgents();
  const history = [...useOverview(({ sessions }) => sessions).values()]
    .map(({ session }) => session)
    .filter(({ machineId }) => machineId === machine.id);
  const recent = [...new Set(history.map(originOf))].slice(0, 4);

  const [systemPrompt, keepPrompt, forgetPrompt] = useUnsent<string | undefined>({ name: "systemPrompt" }, undefined);
  const [form, setForm] = useState({
    agent: suggested,
    workspace: tilde(recent[0] ?? "", machine.homeDir),
    mode: undefined as Mode | undefined,
    profile: "",
    name: "",
    from: "",
    approvalTimeout: "",
    builtin: { systemPrompt } as BuiltinSettings,
  });

  const [creating, setCreating] = useState(false);
  const [error, setError] = useState<string>();
  function edit(change: Partial<typeof form>) {
    setForm((form) => ({ ...form, ...change }));
    if (change.builtin) keepPrompt(change.builtin.systemPrompt);
    setError(undefined);
  }

  const agents = catalog?.agents.filter(({ available }) => available) ?? [];
  const preferred = [form.agent, catalog?.defaultAgent, history[0]?.agent];
  const { access, awaited } = useChoice(form.profile, under);
  const fixedFolder = access.limits?.workspace && tilde(access.limits.workspace, machine.homeDir);
  const fit = agents.filter(({ capabilities }) => capabilities.context || !access.builtinOnly);
  const agent = preferred.map((wanted) => fit.find(({ name }) => name === wanted)).find(Boolean) ?? fit[0] ?? agents[0];
  const builtin = Boolean(agent?.capabilities.context);
  const { value: models } = useModels(builtin);
  const modes = modesFor(mayPlan(agent), access);
  const wanted = modeWithin(access, form.mode ?? catalog?.defaultMode ?? "ask");
  const mode = modes.find(({ id }) => id === wanted) ?? modes.find(({ disabled }) => !disabled);

  const [{ worktree, base }, setWorktree] = useWanted(fixedFolder ?? form.workspace);
  // The same form is the same session, however often it has to be sent.
  const request = useMemo(() => ({ ...form, worktree, base, sessionId: uuid() }), [form, worktree, base]);

  async function create(event: FormEvent) {
    event.preventDefault();
    if (!agent || creating || awaited) return;
    if (builtin && models && !models.defaultModel && !form.builtin.model) return setError("Choose a model.");
    setCreating(true);
    try {
      const params = {
        machine: addressOf(machine),
        sessionId: request.sessionId,
        agent: agent.name,
        workspace: fixedFolder ?? request.workspace.trim(),
        profile: request.profile || undefined,
        worktree: request.worktree,
        base: request.base || undefined,
        mode: mode?.id,
        name: request.name.trim() || undefined,
        approvalTimeout: request.approvalTimeout || undefined,
        ...(builtin && request.builtin),
      };
      const from = request.from.trim();
      const { session } = await (from ? createFrom(hub, params, from) : hub.insist("session/create", params));
      if (builtin) forgetPrompt();
      hub.learn({ sessions: [session] });
      // An agent runs the hooks of its folder as it starts, and those of a pull request have yet to be read.
      if (!session.pull) void hub.wake(session.id);
      go({ page: "session", id: session.id });
    } catch (error) {
      setError(messageOf(error));
      setCreating(false);
    }
  }

  const manageAgents = () => go({ page: "agents", id: machine.id });
  if (catalog && !agent) {
    return (
      <>
        <p className="mb-4 text-dim">No agent is installed on {machine.name} yet, and the built-in one has no model.</p>
        <div className="flex gap-2">
          <Button look="main" onClick={manageAgents}>
            See its agents
          </Button>
          <Button onClick={() => go({ page: "models", id: machine.id })}>Set up a model</Button>
        </div>
      </>
    );
  }

  return (
    <form className="space-y-5" onSubmit={create}>
      <Choices
        legend="Agent"
        value={agent?.name}
        options={agents.map((one) => ({
          id: one.name,
          name: one.title,
          unavailable: fit.includes(one) ? undefined : "ruled out",
        }))}
        onChange={(agent) => edit({ agent })}
      >
        {!catalog && (unlisted ? <Problem message={unlisted} /> : <Busy>Looking for agents…</Busy>)}
      </Choices>

      <ProfileField
        value={form.profile}
        hint={access.builtinOnly ? "Only the built-in agent can be held to its tools." : undefined}
        onChange={(profile) => edit({ profile })}
      />
      {under.length > 0 && (
        <p className="rounded-lg bg-sunk px-3 py-2 text-dim wrap-anywhere">
          What this device starts here is under {theProfiles(under)}: {summary(access.limits)}.
        </p>
      )}

      {builtin && (
        <BuiltinFields
          value={form.builtin}
          defaultModel={models?.defaultModel}
          onChange={(change) => edit({ builtin: { ...form.builtin, ...change } })}
        />
      )}

      <FolderField
        value={fixedFolder ?? form.workspace}
        fixed={Boolean(fixedFolder)}
        recent={recent}
        home={machine.homeDir}
        here={here}
        onChange={(workspace) => edit({ workspace })}
      >
        <FolderState workspace={fixedFolder ?? form.workspace} profile={form.profile || undefined} />
      </FolderField>
      <WorktreeField
        label="In its own worktree"
        workspace={fixedFolder ?? form.workspace}
        value={{ worktree, base }}
        onChange={setWorktree}
      />
      <Field
        label="From an issue or a pull request"
        placeholder="Its number or link, if any"
        hint={
          form.from
            ? "You get a first message to read and send. A pull request gets a worktree on its last commit."
            : undefined
        }
        value={form.from}
        onChange={(from) => edit({ from })}
      />

      <fieldset>
        <legend className="mb-2 font-medium">Mode</legend>
        <div className="grid grid-cols-2 gap-2 md:grid-cols-5">
          {modes.map(({ id, name, disabled }) => (
            <label key={id} className="choice items-center">
              <input
                type="radio"
                name="mode"
                disabled={disabled}
                checked={id === mode?.id}
                onChange={() => edit({ mode: id })}
              />
              {name}
            </label>
          ))}
        </div>
        <p className={`mt-2 text-xs ${mode?.id === "yolo" ? "text-bad" : "text-dim"}`}>{mode?.description}</p>
      </fieldset>

      <div className="grid gap-3 md:grid-cols-2">
        <label>
          <span className="mb-2 block font-medium">Name</span>
          <input
            className="field h-[34px]"
            placeholder="From the first message"
            value={form.name}
            onChange={({ target }) => edit({ name: target.value })}
          />
        </label>
        <Select
          label="Unanswered requests"
          value={form.approvalTimeout}
          options={timeouts}
          onChange={(approvalTimeout) => edit({ approvalTimeout })}
        />
      </div>

      <Away>A session can be started once it is back.</Away>
      {error && <Problem message={error} />}
      <div className="flex">
        <Button look="quiet" className="-ml-3" onClick={manageAgents}>
          More agents…
        </Button>
        <Button look="quiet" className="mr-auto" onClick={() => show({ kind: "import", machineId: machine.id })}>
          Import…
        </Button>
        <Button type="submit" look="main" hint="↵" disabled={!agent || creating || awaited}>
          {creating && form.from ? "Asking GitHub…" : "Start session"}
        </Button>
      </div>
    </form>
  );
}
