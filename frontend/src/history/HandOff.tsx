import { useMemo, useState } from "react";
import { useAgents } from "../agents/useAgents";
import { restoreToDraft } from "../composer/drafts";
import { Through, useHub, useHubState } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { allows, roleOn } from "../hub/roles";
import { uuid } from "../hub/uuid";
import { Away } from "../machines/Away";
import { FolderField } from "../newsession/FolderField";
import { machineOptions } from "../newsession/options";
import type { Machine, Session } from "../protocol.gen";
import { useGone } from "../session/useGone";
import { dismiss, href, type Target } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { Choice, Choices, Form } from "../ui/Form";
import { tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { originOf } from "../worktrees/origin";
import { type Wanted, WorktreeField } from "../worktrees/WorktreeField";
import { filesStay, openSession } from "./actions";

interface Props {
  session: Session;
  /** The message before which the copy ends. Without it, the whole active branch is copied. */
  entry?: Target;
  /** Whether a new worktree is chosen to begin with. */
  worktree?: boolean;
}

/** Copies a conversation, to any agent and folder of any machine that its hub has. */
export function HandOff(props: Props) {
  const hub = useHub();
  const { machines: all, role } = useHubState((state) => state);
  const machines = all.filter((machine) => allows(roleOn(role, machine), "operator"));
  const [chosen, setChosen] = useState(props.session.machineId);
  const online = machines.filter(({ online }) => online);
  const machine = online.find(({ id }) => id === chosen) ?? online[0] ?? machines[0];
  const isGone = Boolean(useGone(props.session, Boolean(props.session.worktree))?.reason);
  const homeDir = all.find(({ id }) => id === props.session.machineId)?.homeDir;
  const options = machineOptions(
    machines.map((machine) => ({ machine, label: machine.name, reachable: machine.online })),
  );
  return (
    <Dialog title={props.entry ? "Fork from here" : props.worktree ? "Clone session" : "Hand off"} onClose={dismiss}>
      <div className="space-y-4">
        <p className="text-dim">
          {props.entry
            ? "A new session gets the conversation before this message, and the message as a draft."
            : "A new session gets the conversation so far, and this one stays as it is."}
        </p>
        {machines.length > 1 && <Choices legend="Machine" value={machine?.id} options={options} onChange={setChosen} />}
        {machine && (
          <Through key={machine.id} hub={hub} machineId={machine.id}>
            <Destination
              {...props}
              isGone={isGone}
              machine={machine}
              folder={tilde(originOf(props.session), homeDir)}
            />
          </Through>
        )}
      </div>
    </Dialog>
  );
}

interface DestinationProps extends Props {
  machine: Machine;
  folder: string;
  /** Whether the session's worktree is gone. */
  isGone: boolean;
}

function Destination({ session, entry, worktree = false, machine, folder, isGone }: DestinationProps) {
  const hub = useHub();
  const { catalog, error } = useAgents();
  const { sessions, places } = useOverview();
  const used = [...sessions.values()].flatMap(({ session }) =>
    session.machineId === machine.id ? originOf(session) : [],
  );
  const [form, setForm] = useState({
    agent: session.agent,
    workspace: folder,
    files: !isGone,
    stay: true,
    wanted: undefined as Wanted | undefined,
  });
  const samePlace = machine.id === session.machineId && form.workspace.trim() === folder;
  const hasFiles = samePlace && !isGone;
  const mayReplace = samePlace && isGone;
  const wanted = form.wanted ?? { worktree: worktree || mayReplace };
  const base = (wanted.base ?? (hasFiles && session.worktree?.base)) || undefined;
  const files = samePlace && wanted.worktree && form.files;
  const mayStay = hasFiles && session.worktree && !wanted.worktree;
  // The same form is the same session, however often it has to be sent.
  const request = useMemo(() => ({ ...form, newSessionId: uuid() }), [form]);
  const agents = catalog?.agents.filter(({ available }) => available) ?? [];
  const agent = agents.find(({ name }) => name === form.agent) ?? agents[0];

  async function copy() {
    const chosenFolder = mayStay && form.stay ? session.workspace : request.workspace.trim();
    const params = {
      sessionId: session.id,
      newSessionId: request.newSessionId,
      machine: machine.name,
      agent: agent?.name,
      // A worktree is replaced, from its own branch, only if no folder is named.
      workspace: mayReplace && wanted.worktree ? undefined : chosenFolder,
      ...(wanted.worktree && { worktree: true, base, files }),
    };
    if (!entry) return openSession(hub, (await hub.insist("session/clone", params)).session);
    const made = await hub.insist("session/fork", { ...params, entryId: entry.id });
    restoreToDraft(made.session.id, made);
    openSession(hub, made.session);
  }

  return (
    <Form
      action={entry ? "Fork" : worktree ? "Clone" : "Hand off"}
      doing="Copying…"
      disabled={!agent || !machine.online}
      onSubmit={copy}
    >
      <Choices
        legend="Agent"
        value={agent?.name}
        options={agents.map(({ name, title }) => ({ id: name, name: title }))}
        onChange={(agent) => setForm({ ...form, agent })}
      >
        {catalog
          ? !agent && (
              <p className="text-dim">
                No agent is ready on {machine.name}. Install one under{" "}
                <a href={href({ page: "agents", id: machine.id })} className="text-accent underline" onClick={dismiss}>
                  Agents in Settings
                </a>
                .
              </p>
            )
          : machine.online && (error ? <Problem message={error} /> : <Busy>Looking for agents…</Busy>)}
      </Choices>
      <FolderField
        value={form.workspace}
        recent={[...new Set(used)].slice(0, 4)}
        home={machine.homeDir}
        here={places.some((place) => place.here && place.machine.id === machine.id)}
        onChange={(workspace) => setForm({ ...form, workspace, wanted: { worktree: wanted.worktree } })}
      />
      <WorktreeField
        label="Into a new worktree"
        workspace={form.workspace}
        value={{ ...wanted, base }}
        usualBase={mayReplace ? "Its branch, or else its base" : undefined}
        onChange={(wanted) => setForm({ ...form, wanted })}
      >
        {samePlace && (
          <Choice label="With the files" checked={files} onChange={(files) => setForm({ ...form, files })}>
            As they {entry ? "were before this message" : isGone ? "were last recorded" : "are now"}, committed or not.
          </Choice>
        )}
      </WorktreeField>
      {mayStay && (
        <Choice
          label="Share this session’s worktree"
          checked={form.stay}
          onChange={(stay) => setForm({ ...form, stay })}
        >
          Without this, it works in {folder} itself.
        </Choice>
      )}
      {!files && <p className="text-dim">{entry ? filesStay : "No files are copied."}</p>}
      <Away>It can take a session once it is back.</Away>
    </Form>
  );
}
