import { useState } from "react";
import { useDone } from "../history/useDone";
import { useAgentTitle, useHub, useMachine } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useCall, useRead } from "../hub/useCall";
import type { Session } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { tilde } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { readUnsent, useUnsent, writeUnsent } from "../unsent/store";
import { originOf } from "../worktrees/origin";

const slotOf = (sessionId: string) => ({ sessionId, name: "skill" });

/** Has a skill drafted from a session, to review and save. An edited draft is kept until it is saved or drafted again. */
export function Capture({ session }: { session: Session }) {
  const hub = useHub();
  const sessionId = session.id;
  const title = useAgentTitle(session.agent);
  const [allowLarge, setAllowLarge] = useState<true>();
  async function draft(): Promise<{ content: string } | { effort: string }> {
    const edited = readUnsent<string>(slotOf(sessionId));
    if (edited) return { content: edited };
    try {
      return await hub.call("skill/draft", { sessionId, allowLarge });
    } catch (error) {
      if (kindOf(error) !== "needs_consent") throw error;
      return { effort: messageOf(error) };
    }
  }
  const { value, error, retry } = useRead("skill/draft", ["unless edited", sessionId, allowLarge], draft);
  function again() {
    writeUnsent(slotOf(sessionId), undefined);
    retry();
  }
  return (
    <Dialog title="Capture as a skill" wide onClose={dismiss}>
      <div className="w-[680px] max-w-full">
        {error ? (
          <Problem message={error} retry={again} />
        ) : value === undefined ? (
          <Busy>{`${title} is drafting a skill from the conversation…`}</Busy>
        ) : "effort" in value ? (
          <div className="flex flex-col items-end gap-4">
            <p>{value.effort}</p>
            <Button look="main" onClick={() => setAllowLarge(true)}>
              Summarise and draft
            </Button>
          </div>
        ) : (
          <Review session={session} draft={value.content} onAgain={again} />
        )}
      </div>
    </Dialog>
  );
}

function Review({ session, draft, onAgain }: { session: Session; draft: string; onAgain(): void }) {
  const hub = useHub();
  const done = useDone();
  const at = useMachine();
  const machine = addressOf(at);
  const workspace = originOf(session);
  const [content = draft, setContent, forget] = useUnsent<string | undefined>(slotOf(session.id), undefined);
  const [inWorkspace, setInWorkspace] = useState(Boolean(at?.allowDirs));
  const [trust, setTrust] = useState(false);
  const [taken, setTaken] = useState(false);
  const listed = useCall("skill/list", { machine, workspace });
  const untrusted = inWorkspace && listed.value?.trusted === false;

  async function save(overwrite: boolean) {
    if (untrusted && trust) await hub.call("workspace/trust", { machine, workspace });
    const place = inWorkspace ? workspace : undefined;
    const { skill } = await hub.call("skill/save", { machine, content, workspace: place, overwrite });
    forget();
    toast(`Saved. Use it with \`/skill:${skill.name}\`${untrusted && !trust ? " once the workspace is trusted" : ""}.`);
    done();
  }
  const replace = useAction(() => save(true));
  const saveNew = () =>
    save(false).catch((error) => {
      if (kindOf(error) !== "already_exists") throw error;
      setTaken(true);
    });
  function edit(text: string) {
    setContent(text);
    setTaken(false);
  }
  function place(inWorkspace: boolean) {
    setInWorkspace(inWorkspace);
    setTaken(false);
  }

  return (
    <Form
      action="Save skill"
      disabled={taken || !content.trim()}
      aside={
        <Button look="quiet" className="-ml-3" onClick={onAgain}>
          Discard and draft again
        </Button>
      }
      onSubmit={saveNew}
    >
      <Field
        label="SKILL.md"
        hint="A model wrote this, and agents will follow it. Read it before you save, and take out any secret."
        rows={14}
        value={content}
        onChange={edit}
      />
      <fieldset className="grid gap-2 wrap-anywhere md:grid-cols-2">
        <legend className="mb-2 font-medium">Save in</legend>
        {!at?.allowDirs && (
          <Choice group="place" label="The home folder" checked={!inWorkspace} onChange={() => place(false)}>
            For every session on {at?.name}.
          </Choice>
        )}
        <Choice group="place" label="This workspace" checked={inWorkspace} onChange={() => place(true)}>
          {tilde(workspace, at?.homeDir)}/.switchboard/skills. Worktrees get it once it is committed.
        </Choice>
      </fieldset>
      {untrusted && (
        <Choice label="Trust this workspace" checked={trust} onChange={setTrust}>
          The skill is used only once you do. So are the workspace’s other skills and templates, whoever wrote them.
        </Choice>
      )}
      {taken && (
        <Problem message={replace.error ?? "A skill of that name is there already. Change its `name`, or replace it."}>
          <Button small look="danger" disabled={replace.busy} onClick={replace.run}>
            Replace it
          </Button>
        </Problem>
      )}
    </Form>
  );
}
