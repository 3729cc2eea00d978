import { useState } from "react";
import { useDone, useIsOpen } from "../history/useDone";
import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { useCall } from "../hub/useCall";
import { uuid } from "../hub/uuid";
import type { MergeResult, Session } from "../protocol.gen";
import { dismiss, go } from "../shell/navigation";
import { archive } from "../sidebar/archive";
import { Text } from "../tools/Lines";
import { Dialog } from "../ui/Dialog";
import { Form } from "../ui/Form";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { toast } from "../ui/toasts";
import { useUnsent } from "../unsent/store";

export function PullRequest({ session }: { session: Session }) {
  const hub = useHub();
  const done = useDone();
  const sessionId = session.id;
  const [form, setForm, forget] = useUnsent({ sessionId, name: "pullRequest" }, { title: session.name, body: "" });
  const { title, body } = form;
  async function open() {
    await hub.call("git/pullRequest", { sessionId, title, body });
    forget();
    done();
  }
  return (
    <Dialog title="Open a pull request" onClose={dismiss}>
      <Form action="Open it" doing="Opening…" disabled={!title.trim()} onSubmit={open}>
        <label className="block">
          <span className="mb-2 block font-medium">Title</span>
          <input className="field" value={title} onChange={({ target }) => setForm({ title: target.value, body })} />
        </label>
        <label className="block">
          <span className="mb-2 block font-medium">Description</span>
          <textarea
            rows={6}
            className="field block resize-y"
            value={body}
            onChange={({ target }) => setForm({ title, body: target.value })}
          />
        </label>
        <p className="text-dim wrap-anywhere">
          It is opened against {session.worktree?.base ?? "the default branch"}, by the GitHub account that gh uses on{" "}
          {session.machine}. Its failed checks and comments then come to the inbox.
        </p>
      </Form>
    </Dialog>
  );
}

export function Merge({ session }: { session: Session }) {
  const hub = useHub();
  const done = useDone();
  const machine = addressOf(useMachine());
  const { id: sessionId, workspace, worktree } = session;
  const { value: state, error } = useCall("workspace/state", { machine, workspace });
  const bases = state?.branches.filter((name) => name !== state.branch) ?? [];
  const [chosen, setChosen] = useState<string>();
  // A worktree may have begun from a commit or a remote's branch, and nothing else is then presumed.
  const base = chosen ?? bases.find((name) => name === worktree?.base) ?? "";
  const [refused, setRefused] = useState<MergeResult>();
  const [turnId] = useState(uuid);
  const isOpen = useIsOpen();

  async function merge() {
    // The machine checks a base that nobody has chosen.
    const result = await hub.call("git/merge", { sessionId, base: chosen });
    if (result.prompt) return setRefused(result);
    const told = result.upToDate
      ? `There was nothing to merge: ${base} has all these commits.`
      : `Merged into ${base}.`;
    const listed = useOverview.getState().sessions.get(sessionId);
    toast(told, listed && (() => archive([listed])), "Archive the session");
    done();
  }
  async function handOver({ memberId, prompt = "" }: MergeResult) {
    await hub.insist("turn/start", { sessionId: memberId ?? sessionId, turnId, text: prompt });
    if (memberId && isOpen()) go({ page: "session", id: memberId });
    done();
  }
  return (
    <Dialog title={refused ? "The branches conflict" : "Merge"} onClose={dismiss}>
      {refused?.prompt ? (
        <Form
          key="conflicts"
          action="Hand to the agent"
          disabled={Boolean(refused.noRecipient)}
          onSubmit={() => handOver(refused)}
        >
          <p role="alert" className="text-dim wrap-anywhere">
            Nothing was changed. This branch and {base} conflict in {plural(refused.conflicts.length, "file")}:
          </p>
          <div className="box py-2">
            <Text exact>{refused.conflicts.join("\n")}</Text>
          </div>
          {refused.noRecipient ? (
            <Problem message={refused.noRecipient} />
          ) : (
            <p className="text-dim wrap-anywhere">
              {refused.memberId ? "The member that did the work" : "The agent"} can merge {base} into its own branch and
              resolve them. Then merge again.
            </p>
          )}
        </Form>
      ) : (
        <Form action="Merge" doing="Merging…" disabled={!base} onSubmit={merge}>
          <p className="text-dim wrap-anywhere">
            Merges the commits of {state?.branch ?? "this branch"} on {session.machine}. Nothing is pushed, and a
            conflict changes nothing.
          </p>
          <Select
            label="Into"
            value={base}
            options={Object.fromEntries([
              ...(base ? [] : [["", "Choose a branch"]]),
              ...bases.map((name) => [name, name]),
            ])}
            onChange={setChosen}
          />
          {error && <Problem message={error} />}
        </Form>
      )}
    </Dialog>
  );
}
