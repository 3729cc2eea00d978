import { useState } from "react";
import { AttachedList } from "../attachments/AttachedList";
import { useFilesBack } from "../changes/Rewind";
import { draftOf, restoreToDraft } from "../composer/drafts";
import { useHub } from "../hub/context";
import type { Entry, NavigateParams, Session } from "../protocol.gen";
import { dismiss, type Target } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Form } from "../ui/Form";
import { toast } from "../ui/toasts";
import { useUnsent } from "../unsent/store";
import { navigate, prepareMove, resend } from "./actions";
import { PromptField } from "./PromptField";
import { useDone, useIsOpen } from "./useDone";
import { useLargeSummary } from "./useLargeSummary";

interface Props<T = Target> {
  session: Session;
  entry: T;
}

/** The params of a move, and the fields that ask for a summary and the files with it. */
function useMove({ session, entry }: Props) {
  const [summarize, setSummarize] = useState(false);
  const [instructions, setInstructions, forget] = useUnsent({ sessionId: session.id, name: "summary" }, "");
  const close = useDone();
  const { files, field } = useFilesBack(session, entry);
  const large = useLargeSummary();
  const params: NavigateParams = {
    sessionId: session.id,
    entryId: entry.id,
    summarize,
    files,
    allowLarge: large.allowLarge,
    instructions: (summarize && instructions.trim()) || undefined,
  };
  const fields = (
    <div className="space-y-2">
      <Choice label="Bring a summary along" checked={summarize} onChange={setSummarize}>
        The agent sums up the branch that you leave, and keeps that in mind.
      </Choice>
      {summarize && (
        <input
          aria-label="What the summary should dwell on"
          placeholder="What it should dwell on (optional)"
          className="field"
          value={instructions}
          onChange={({ target }) => setInstructions(target.value)}
        />
      )}
      {summarize && large.field}
      {field}
    </div>
  );
  function done() {
    if (params.instructions) forget();
    close();
  }
  const doing = summarize ? "Summarising…" : undefined;
  return { params, fields, done, doing, waits: summarize && large.waits, ask: large.ask };
}

const consequence = "The branch that you leave stays in the tree.";

export function GoThere(props: Props) {
  const { session, entry } = props;
  const hub = useHub();
  const { params, fields, doing, done, waits, ask } = useMove(props);
  const isOpen = useIsOpen();
  async function move() {
    if (!(await prepareMove(hub, params, isOpen))) return;
    const result = await navigate(hub, params);
    if (result.text !== undefined) {
      if (draftOf(session.id).text && !params.files) toast("The message is in the composer, above your draft.");
      restoreToDraft(session.id, result);
    }
    done();
  }
  return (
    <Dialog title="Continue from there?" onClose={dismiss}>
      <Form action="Go there" doing={doing} disabled={waits} onSubmit={() => move().catch(ask)}>
        <p className="text-dim">
          {entry.kind === "user" && "The session goes to just before this message, which returns to the composer. "}
          {consequence}
        </p>
        {fields}
      </Form>
    </Dialog>
  );
}

export function Resend(props: Props<Entry>) {
  const hub = useHub();
  const { params, fields, doing, done, waits, ask } = useMove(props);
  const isOpen = useIsOpen();
  const { session, entry } = props;
  const original = { text: entry.text, attachments: entry.attachments ?? [] };
  const [edit, setEdit, forget] = useUnsent({ sessionId: session.id, name: `resend.${entry.id}` }, original);
  const { text, attachments } = edit;
  async function send() {
    if (!(await prepareMove(hub, params, isOpen))) return;
    await resend(hub, params, { ...entry, ...edit }, isOpen);
    forget(edit);
    done();
  }
  const discard = edit !== original && (
    <Button look="quiet" className="-ml-3" onClick={() => forget()}>
      Discard my changes
    </Button>
  );
  return (
    <Dialog title="Edit and resend" onClose={dismiss}>
      <Form
        action="Resend"
        doing={doing}
        disabled={waits || (!text.trim() && attachments.length === 0)}
        aside={discard}
        onSubmit={() => send().catch(ask)}
      >
        <PromptField label="Edited message" rows={6} value={text} onChange={(text) => setEdit({ text, attachments })} />
        <AttachedList attachments={attachments} onChange={(attachments) => setEdit({ text, attachments })} />
        {fields}
        <p className="text-dim">{consequence}</p>
      </Form>
    </Dialog>
  );
}

export function Retry(props: Props<Entry>) {
  const hub = useHub();
  const { params, fields, doing, done, waits, ask } = useMove(props);
  const isOpen = useIsOpen();
  async function send() {
    if (!(await prepareMove(hub, params, isOpen))) return;
    await resend(hub, params, props.entry, isOpen);
    done();
  }
  return (
    <Dialog title="Retry" onClose={dismiss}>
      <Form action="Send it again" doing={doing} disabled={waits} onSubmit={() => send().catch(ask)}>
        <p className="text-dim">Files have changed since this message was sent. {consequence}</p>
        {fields}
      </Form>
    </Dialog>
  );
}

export function Label({ session, entry }: Props) {
  const hub = useHub();
  const done = useDone();
  const [label, setLabel] = useState(entry.label ?? "");
  return (
    <Dialog title="Label this entry" onClose={dismiss}>
      <Form
        action={entry.label && !label.trim() ? "Remove the label" : "Save"}
        onSubmit={() => hub.call("session/label", { sessionId: session.id, entryId: entry.id, label }).then(done)}
      >
        <input
          aria-label="Label"
          placeholder="Such as “tests pass” or “dead end”"
          className="field"
          value={label}
          onChange={({ target }) => setLabel(target.value)}
        />
      </Form>
    </Dialog>
  );
}
