import { type ReactNode, useState } from "react";
import { useFolder, useHub, useHubState, useMachine } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { RuleParams, RuleScope, Session } from "../protocol.gen";
import { Field, Form } from "../ui/Form";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { Busy } from "../ui/Status";
import { toast } from "../ui/toasts";
import { useDebounced } from "../ui/useDebounced";
import { originOf } from "../worktrees/origin";
import { Preview } from "./Preview";

/** By hours. */
const lifetimes = { 0: "Never", 1: "In an hour", 8: "In 8 hours", 24: "In a day", 168: "In a week", 720: "In 30 days" };

export const lagOf = (behind: string[]) =>
  behind.length > 0 ? ` The change reaches ${new Intl.ListFormat("en").format(behind)} once back online.` : "";

interface Props {
  /** None while they are unfinished. */
  rules: RuleParams[];
  /** The session that asked for them, if one did. */
  session?: Session;
  /** Where they hold until that is changed, if no session asked for them. */
  initialScope?: RuleScope;
  onSaved(): void;
  /** Where the rules are edited or chosen. */
  children: ReactNode;
}

/** Gives rules a scope and an expiry, and saves them, but only once it has shown what exactly these would do. */
export function RuleForm({ rules, session, initialScope, onSaved, children }: Props) {
  const hub = useHub();
  const [scope, setScope] = useState<RuleScope>({
    machineId: session?.machineId,
    workspace: session && originOf(session),
    ...initialScope,
  });
  const [hours, setHours] = useState("0");
  const scoped = rules.map(({ action, command, path, tool, host }) => ({ action, command, path, tool, host, scope }));
  const wanted = rules.length > 0 ? JSON.stringify(scoped) : "";
  const asked = useDebounced(wanted);
  const previewed: RuleParams[] = asked ? JSON.parse(asked) : [];
  const { value, error, retry } = useCall("rule/preview", { rules: previewed }, { enabled: Boolean(asked) });
  const preview = asked === wanted ? value : undefined;
  const risky = preview && (preview.warnings.length > 0 || (preview.rejected > 0 && rules[0]?.action === "allow"));

  async function save() {
    const end = Date.now() + hub.connection.clockOffset + Number(hours) * 3_600_000;
    const expiresAt = hours === "0" ? undefined : new Date(end).toISOString();
    const { behind } = await hub.call("rule/addAll", { rules: scoped.map((rule) => ({ ...rule, expiresAt })) });
    toast(`Saved ${plural(rules.length, "rule")}.${lagOf(behind)}`);
    onSaved();
  }

  return (
    <Form
      action={`Save ${rules.length > 1 ? plural(rules.length, "rule") : "the rule"}${risky ? " anyway" : ""}`}
      doing="Saving…"
      disabled={!preview}
      onSubmit={save}
    >
      {children}
      <div className="grid gap-3 md:grid-cols-[1fr_9rem]">
        {session ? <Near session={session} onChange={setScope} /> : <Anywhere scope={scope} onChange={setScope} />}
        <Select<string> label="Expires" value={hours} options={lifetimes} onChange={setHours} />
      </div>
      <section aria-label="What it would do" aria-live="polite" className="min-h-16">
        {preview ? (
          <Preview preview={preview} actions={rules.map(({ action }) => action)} />
        ) : !wanted ? (
          <p className="text-dim">What a rule would have decided shows here, before it is saved.</p>
        ) : error && asked === wanted ? (
          <Problem message={error} retry={retry} />
        ) : (
          <Busy>Looking through past requests…</Busy>
        )}
      </section>
    </Form>
  );
}

/** The scopes around a session, from the narrowest. */
function Near({ session, onChange }: { session: Session; onChange(scope: RuleScope): void }) {
  const { id: sessionId, machineId } = session;
  const workspace = originOf(session);
  const scopes = { session: { sessionId }, workspace: { machineId, workspace }, machine: { machineId }, all: {} };
  const [chosen, setChosen] = useState<keyof typeof scopes>("workspace");
  return (
    <Select
      label="Holds"
      value={chosen}
      options={{
        session: "In this session",
        workspace: `In ${useFolder(session)}`,
        machine: `On ${useMachine()?.name}`,
        all: "Everywhere",
      }}
      onChange={(next) => {
        setChosen(next);
        onChange(scopes[next]);
      }}
    />
  );
}

function Anywhere({ scope, onChange }: { scope: RuleScope; onChange(scope: RuleScope): void }) {
  const machines = useHubState((state) => state.machines);
  return (
    <div className="grid gap-3 md:auto-cols-fr md:grid-flow-col">
      <Select
        label="Holds"
        value={scope.machineId ?? ""}
        options={{ "": "Everywhere", ...Object.fromEntries(machines.map(({ id, name }) => [id, `On ${name}`])) }}
        onChange={(machineId) => onChange(machineId ? { ...scope, machineId } : {})}
      />
      {scope.machineId && (
        <Field
          label="In the folder"
          placeholder="any"
          value={scope.workspace ?? ""}
          onChange={(workspace) => onChange({ ...scope, workspace })}
        />
      )}
    </div>
  );
}
