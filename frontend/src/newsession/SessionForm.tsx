import { type KeyboardEvent, useRef, useState } from "react";
import { useAgents } from "../agents/useAgents";
import { without } from "../attachments/attached";
import { budgetOf, typedOf } from "../budgets/amounts";
import { BudgetFields } from "../budgets/BudgetFields";
import { modeWithin } from "../hub/access";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import type { Place } from "../hub/overview";
import { uuid } from "../hub/uuid";
import { Away } from "../machines/Away";
import { useModels } from "../models/useModels";
import { ProfileField } from "../profiles/ProfileField";
import { useAccess, useAccessReads, useAnswered } from "../profiles/useAccess";
import { useProfiles } from "../profiles/useProfiles";
import { summary, theProfiles } from "../profiles/wording";
import { mayPlan, modesFor } from "../session/modes";
import { go, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { nameOf, tilde } from "../ui/format";
import { modifier, useComposition } from "../ui/keys";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { Busy } from "../ui/Status";
import { readUnsent, useUnsent, writeUnsent } from "../unsent/store";
import { useWanted, WorktreeField } from "../worktrees/WorktreeField";
import { BuiltinFields, type BuiltinSettings } from "./BuiltinFields";
import { FirstAttachments, useFirstAttachments } from "./FirstAttachments";
import { FolderField } from "./FolderField";
import { FolderState } from "./FolderState";
import { MoreFields } from "./MoreFields";
import { begin, create } from "./start";
import { MachineField, ProjectField, type TargetProps } from "./TargetFields";
import { type Habits, habitsOf, keepHabits, keyOf } from "./targets";

export interface FormProps extends TargetProps {
  place: Place;
  /** The agent that was asked for. */
  suggested?: string;
}

const promptSlot = { name: "firstPrompt" };

/** What a new session under the chosen profile would allow. Every choice is asked about ahead, so picking is instant. */
function useChoice(chosen: string, under: string[]) {
  const profilesWith = (name: string) => [...new Set([name, ...under])].filter(Boolean);
  const choices = new Set(["", ...Object.keys(useProfiles()), chosen]);
  const { error } = useAccessReads([...choices].map(profilesWith));
  const profiles = profilesWith(chosen);
  const answered = useAnswered(profiles);
  return { access: useAccess(profiles), awaited: profiles.length > 0 && !answered && !error };
}

/** Gives the same form the same session, however often it has to be sent. */
function useSessionId() {
  const last = useRef<{ form: string; id: string }>(undefined);
  function idFor(form: unknown) {
    if (last.current?.form !== JSON.stringify(form)) last.current = { form: JSON.stringify(form), id: uuid() };
    return last.current.id;
  }
  function forget() {
    last.current = undefined;
  }
  return { idFor, forget };
}

export function SessionForm(props: FormProps) {
  const { place, suggested, known, target, onTarget } = props;
  const { hub, machine, here, under } = place;
  const { catalog, error: unlisted } = useAgents();
  const lastAgent = useOverview(
    ({ sessions }) => [...sessions.values()].find(({ session }) => session.machineId === machine.id)?.session.agent,
  );
  const [prompt, setPrompt] = useUnsent(promptSlot, "");
  const [systemPrompt, keepSystemPrompt, forgetSystemPrompt] = useUnsent<string | undefined>(
    { name: "systemPrompt" },
    undefined,
  );
  const [form, setForm] = useState({
    picked: { agent: suggested } as Habits,
    profile: "",
    name: "",
    from: "",
    approvalTimeout: "",
    budget: typedOf(),
    builtin: { systemPrompt } as BuiltinSettings,
  });
  const [creating, setCreating] = useState(false);
  const [error, setError] = useState<string>();
  const [started, setStarted] = useState<string>();
  const field = useRef<HTMLTextAreaElement>(null);
  const ids = useSessionId();
  const { isComposing, onCompositionEnd } = useComposition();
  function edit(change: Partial<typeof form>) {
    setForm((form) => ({ ...form, ...change }));
    if (change.builtin) keepSystemPrompt(change.builtin.systemPrompt);
    setError(undefined);
  }
  /** Another project has its own agent and mode, and another machine its own profiles and models. */
  function move(next: typeof target) {
    const isOtherProject = !next.typed && keyOf(next) !== keyOf(target);
    edit(isOtherProject ? { picked: {} } : {});
    if (next.machineId !== target.machineId) edit({ profile: "", builtin: { systemPrompt } });
    onTarget(next);
  }

  const { access, awaited } = useChoice(form.profile, under);
  const fixedFolder = access.limits?.workspace && tilde(access.limits.workspace, machine.homeDir);
  const folder = fixedFolder ?? target.folder;
  const usual = habitsOf({ ...target, folder });
  const habits = { agent: form.picked.agent ?? usual.agent, mode: form.picked.mode ?? usual.mode };
  const agents = catalog?.agents.filter(({ available }) => available) ?? [];
  const fit = agents.filter(({ capabilities }) => capabilities.context || !access.builtinOnly);
  const preferred = [habits.agent, catalog?.defaultAgent, lastAgent];
  const agent = preferred.map((wanted) => fit.find(({ name }) => name === wanted)).find(Boolean) ?? fit[0] ?? agents[0];
  const builtin = Boolean(agent?.capabilities.context);
  const { value: models } = useModels(builtin);
  const needsModel = builtin && models && !models.defaultModel;
  const modes = modesFor(mayPlan(agent), access);
  const wanted = modeWithin(access, habits.mode ?? catalog?.defaultMode ?? "ask");
  const mode = modes.find(({ id }) => id === wanted) ?? modes.find(({ disabled }) => !disabled);
  const [{ worktree, base }, setWorktree] = useWanted(folder);
  const first = useFirstAttachments(access.images, setError);
  const ready = agent && place.reachable && !creating && !awaited;

  async function start(stay: boolean) {
    if (!ready || (stay && !prompt.trim())) return;
    if (!folder.trim()) return setError("Choose a folder.");
    if (needsModel && !form.builtin.model) return setError("Choose a model.");
    if (first.refusal && first.attachments.length > 0) return setError(first.refusal);
    const from = form.from.trim();
    const params = {
      machine: addressOf(machine),
      agent: agent.name,
      workspace: folder.trim(),
      profile: form.profile || undefined,
      worktree,
      base: base || undefined,
      mode: mode?.id,
      name: form.name.trim() || undefined,
      approvalTimeout: form.approvalTimeout || undefined,
      ...(builtin && form.builtin),
    };
    setCreating(true);
    setError(undefined);
    try {
      // If a file could not be attached, the session waits, and the error says why.
      if (!(await first.finish())) return;
      const attachments = first.read();
      const budget = budgetOf(form.budget);
      const sessionId = ids.idFor([params, budget, from]);
      const session = await create(hub, { ...params, budget, sessionId }, from, prompt, attachments);
      ids.forget();
      first.write(without(first.read(), attachments));
      // What has been typed meanwhile is the next one's.
      const typed = readUnsent<string>(promptSlot) ?? "";
      writeUnsent(promptSlot, (typed.startsWith(prompt) ? typed.slice(prompt.length) : typed) || undefined);
      if (builtin) forgetSystemPrompt();
      // The profile is not remembered, and a mode that was chosen along with it may be too loose without it.
      if (!form.profile) keepHabits({ ...target, folder }, habits);
      const sent = await begin(hub, session, from, prompt);
      if (!stay || !sent) return go({ page: "session", id: session.id });
      setStarted(session.id);
      edit({ name: "" });
      field.current?.focus();
    } catch (error) {
      setError(messageOf(error));
    } finally {
      setCreating(false);
    }
  }

  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
    const stay = event.ctrlKey || event.metaKey;
    // An Enter on a button, or in another field of several lines, is theirs.
    if (!stay && event.target !== field.current) return;
    event.preventDefault();
    void start(stay);
  }

  const manageAgents = () => go({ page: "agents", id: machine.id });
  if (catalog && !agent) {
    return (
      <div className="space-y-4">
        <MachineField known={known} target={target} onTarget={move} />
        <p className="text-dim">No agent is installed on {machine.name} yet, and the built-in one has no model.</p>
        <div className="flex gap-2">
          <Button look="main" onClick={manageAgents}>
            See its agents
          </Button>
          <Button onClick={() => go({ page: "models", id: machine.id })}>Set up a model</Button>
        </div>
      </div>
    );
  }

  const builtinFields = builtin && (
    <BuiltinFields
      key={machine.id}
      value={form.builtin}
      defaultModel={models?.defaultModel}
      onChange={(change) => edit({ builtin: { ...form.builtin, ...change } })}
    />
  );
  const folderState = <FolderState workspace={folder} profile={form.profile || undefined} />;
  return (
    <form
      className="space-y-4"
      onKeyDown={onKeyDown}
      onCompositionEnd={onCompositionEnd}
      onSubmit={(event) => {
        event.preventDefault();
        void start(false);
      }}
    >
      <div>
        <textarea
          ref={field}
          // biome-ignore lint/a11y/noAutofocus: The dialog is opened to type here, and this may come after another step.
          autoFocus
          aria-label="First prompt"
          placeholder={first.dragging ? "Drop to attach" : "What should be done?"}
          rows={Math.min(Math.max(prompt.split("\n").length, 4), 12)}
          className={`field block resize-none px-3 py-2.5 ${first.dragging ? "border-dashed border-accent" : ""}`}
          value={prompt}
          onChange={({ target }) => setPrompt(target.value)}
          onPaste={first.onPaste}
        />
        <FirstAttachments first={first} />
      </div>
      <div className="space-y-2">
        <div className="grid grid-cols-2 gap-3 *:first:max-md:col-span-2 md:grid-cols-[4fr_3fr_2fr]">
          <ProjectField known={known} target={fixedFolder ? { ...target, typed: true } : target} onTarget={move} />
          <Select
            label="Agent"
            value={agent?.name ?? ""}
            options={Object.fromEntries((fit.length > 0 ? fit : agents).map(({ name, title }) => [name, title]))}
            onChange={(agent) => edit({ picked: { ...form.picked, agent } })}
          />
          <Select<string>
            label="Mode"
            value={mode?.id ?? ""}
            options={Object.fromEntries(modes.filter(({ disabled }) => !disabled).map(({ id, name }) => [id, name]))}
            onChange={(id) => edit({ picked: { ...form.picked, mode: modes.find((one) => one.id === id)?.id } })}
          />
        </div>
        <p className={`text-xs ${mode?.id === "yolo" ? "text-bad" : "text-dim"}`}>{mode?.description}</p>
        {!catalog && (unlisted ? <Problem message={unlisted} /> : <Busy>Looking for agents…</Busy>)}
      </div>

      {target.typed && <MachineField known={known} target={target} onTarget={move} />}
      {target.typed || fixedFolder ? (
        <FolderField
          key={machine.id}
          value={folder}
          fixed={Boolean(fixedFolder)}
          home={machine.homeDir}
          here={here}
          onChange={(folder) => move({ ...target, folder })}
        >
          {folderState}
        </FolderField>
      ) : (
        <div className="flex items-center gap-3">
          <code className="truncate text-xs text-dim">{folder}</code>
          {folderState}
        </div>
      )}
      <WorktreeField label="In its own worktree" workspace={folder} value={{ worktree, base }} onChange={setWorktree} />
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
      {needsModel && builtinFields}
      <MoreFields value={form} onChange={edit}>
        {!needsModel && builtinFields}
        <BudgetFields value={form.budget} agent={agent} onChange={(budget) => edit({ budget })} />
        <Button look="quiet" className="-ml-3" onClick={manageAgents}>
          More agents…
        </Button>
      </MoreFields>

      <Away>A session can be started once it is back.</Away>
      {error && <Problem message={error} />}
      <div className="flex flex-wrap items-center justify-end gap-2">
        <Button look="quiet" className="-ml-3" onClick={() => show({ kind: "import", machineId: machine.id })}>
          Import…
        </Button>
        <Started id={started} />
        <Button hint={`${modifier} ↵`} disabled={!ready || !prompt.trim()} onClick={() => start(true)}>
          Start and stay
        </Button>
        <Button type="submit" look="main" hint="↵" disabled={!ready}>
          {creating && form.from ? "Asking GitHub…" : "Start session"}
        </Button>
      </div>
    </form>
  );
}

function Started({ id }: { id?: string }) {
  const session = useOverview(({ sessions }) => sessions.get(id ?? "")?.session);
  return (
    <p role="status" className="min-w-0 flex-1 truncate text-dim">
      {session && `Started “${nameOf(session)}”`}
    </p>
  );
}
