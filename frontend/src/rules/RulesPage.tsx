import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Through, useCan, useHub, useHubNow, useHubState, useMachine, useOnline } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { restingStage } from "../hub/overview";
import { useCall } from "../hub/useCall";
import { Away } from "../machines/Away";
import { useCanTeach } from "../profiles/useProfiles";
import type { ListedRule, Starter } from "../protocol.gen";
import { Header } from "../shell/Header";
import { ask, go } from "../shell/navigation";
import { Button, IconButton } from "../ui/Button";
import { duration, nameOf, plural, tilde } from "../ui/format";
import { Picker } from "../ui/Menu";
import { Blank, Loading, Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { complain, toast } from "../ui/toasts";
import { Visible } from "../ui/Visible";
import { ActionLabel, ClaudeImport, NewRule, StarterSet } from "./AddRules";
import { AskedShare } from "./AskedShare";
import { subjectOf } from "./drafts";
import { lagOf } from "./RuleForm";

const precedence = ["deny", "ask", "allow"];

/** A hub's rules, or those that a machine which has joined it keeps for itself. */
export function RulesPage({ machineId }: { machineId?: string }) {
  const { hubs, places } = useOverview();
  const keepers = [
    // A team hub has rules, but no machine of its own.
    ...hubs.flatMap(({ hub, state: { loaded, machines } }) =>
      loaded && !machines.some(({ local }) => local)
        ? { id: `hub-${encodeURIComponent(hub.name)}`, name: hub.title, hub, machine: undefined }
        : [],
    ),
    ...places.map(({ hub, machine, label }) => ({ id: machine.id, name: label, hub, machine })),
  ];
  const shown = keepers.find(({ id }) => id === machineId) ?? keepers.find(({ machine }) => machine?.local ?? true);
  if (!shown) return <Header title="Rules" />;
  return (
    <Through key={shown.id} hub={shown.hub} machineId={shown.machine?.id}>
      <Header title="Rules">
        {keepers.length > 1 && (
          <Picker label="Machine" value={shown.id} options={keepers} onChange={(id) => go({ page: "rules", id })}>
            On {shown.name}
          </Picker>
        )}
      </Header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: a viewer has nothing else here to scroll it by */}
      <div tabIndex={0} className="overflow-y-auto">
        <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
          <Away>Its rules still hold there, and can be seen once it is back.</Away>
          {shown.machine?.online !== false && <Rules />}
        </div>
      </div>
    </Through>
  );
}

function Rules() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const editable = [useCanTeach(), useOnline(), !machine].every(Boolean);
  const [dialog, setDialog] = useState<"new" | "claude" | Starter>();
  // A rule's count of uses changes in a turn.
  const stage = useOverview(restingStage);
  const listed = useCall("rule/list", { machine }, { stage });
  const offers = useCall("rule/offers", {}, { enabled: editable });
  const rules = listed.value?.rules.toSorted((a, b) => precedence.indexOf(a.action) - precedence.indexOf(b.action));
  const close = () => setDialog(undefined);
  return (
    <>
      <AskedShare stage={stage} editable={editable} />
      <Part
        title="One policy for every agent"
        about={
          machine
            ? `These hold on ${machine}. Its own can be changed only there.`
            : `On ${hub.title} and the machines that join it. Deny beats ask, and ask beats allow.`
        }
        action={
          editable && (
            <Button look="main" onClick={() => setDialog("new")}>
              <Plus /> Add a rule
            </Button>
          )
        }
      >
        <Loading of={listed} />
        {rules?.length === 0 && (
          <Blank>{`There are none yet, so each session’s mode decides what is asked. ${editable ? "Start from a set below, or choose Always allow on a request." : ""}`}</Blank>
        )}
        <ul className="box divide-y empty:hidden">
          {rules?.map((rule) => (
            <Row key={`${rule.hub} ${rule.id}`} rule={rule} editable={editable && !rule.hub} />
          ))}
        </ul>
      </Part>
      {editable && (
        <Part title="Start from a set" about="You see each rule, and what it would have decided, before it is saved.">
          {offers.error && <Problem message={offers.error} retry={offers.retry} />}
          <div className="flex flex-wrap gap-2">
            {offers.value?.starters.map((starter) => (
              <Button key={starter.name} className="max-w-full" onClick={() => setDialog(starter)}>
                <span className="truncate">{starter.title}…</span>
              </Button>
            ))}
            <Button onClick={() => setDialog("claude")}>Import from Claude Code…</Button>
          </div>
        </Part>
      )}
      {dialog === "new" && <NewRule onClose={close} />}
      {dialog === "claude" && <ClaudeImport onClose={close} />}
      {typeof dialog === "object" && <StarterSet {...dialog} onClose={close} />}
    </>
  );
}

function useScope({ scope: { sessionId, workspace, machine, machineId } }: ListedRule) {
  const session = useHubState(({ sessions }) => sessions[sessionId ?? ""]);
  const known = useHubState(({ machines }) => machines.find(({ id }) => id === machineId));
  const words = [
    sessionId && (session ? `in the session ${nameOf(session)}` : "in one session"),
    workspace && `in ${tilde(workspace, known?.homeDir)}`,
    machine && `on ${known?.name ?? machine}`,
  ];
  return words.filter(Boolean).join(" ") || "everywhere";
}

function Row({ rule, editable }: { rule: ListedRule; editable: boolean }) {
  const hub = useHub();
  const now = useHubNow();
  const { id: ruleId, action, command, path, tool, host, scope, expiresAt, uses, lastUsedAt } = rule;
  const name = `${action} ${subjectOf(rule)}`;
  const removable = (useCan("admin") || action === "allow") && editable;
  const facts = [
    useScope(rule),
    expiresAt && `expires in ${duration(Date.parse(expiresAt) - now)}`,
    rule.hub ? `from ${rule.hub}` : rule.createdBy && `added by ${rule.createdBy}`,
  ];
  async function remove() {
    const { behind } = await hub.call("rule/remove", { ruleId });
    toast(`Removed “${name}”.${lagOf(behind)}`, () =>
      hub.call("rule/add", { action, command, path, tool, host, scope, expiresAt }),
    );
  }
  const askToRemove = () =>
    ask({
      title: `Remove “${name}”?`,
      consequence: "What it stops may then run unasked, if another rule or a session’s mode allows it.",
      action: "Remove",
      run: remove,
    });
  return (
    <li aria-label={name} className="flex items-baseline gap-3 py-2.5 pr-3 pl-4">
      <ActionLabel action={action} />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <code>
          <Visible>{subjectOf(rule)}</Visible>
        </code>
        <p className="text-xs text-dim">{facts.filter(Boolean).join(" · ")}</p>
      </div>
      <p className="shrink-0 self-center text-right text-xs text-dim tabular-nums">
        <span className={`block ${uses > 0 ? "text-text" : ""}`}>
          {uses > 0 ? plural(uses, "use") : "Not used yet"}
        </span>
        {lastUsedAt && `${duration(now - Date.parse(lastUsedAt))} ago`}
      </p>
      {removable && (
        <IconButton
          icon={Trash2}
          label="Remove"
          className="self-center"
          onClick={action === "allow" ? () => remove().catch(complain) : askToRemove}
        />
      )}
    </li>
  );
}
