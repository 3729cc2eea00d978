import { useState } from "react";
import { useDone } from "../history/useDone";
import { useAgentTitle, useHub, useHubState } from "../hub/context";
import { useCall, useRead } from "../hub/useCall";
import type { ChangeScope, Session } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Form } from "../ui/Form";
import { plural } from "../ui/format";
import { modifier } from "../ui/keys";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { useUnsent } from "../unsent/store";
import { CommitFiles } from "./CommitFiles";
import { choiceOf, type Item, keyOf, type Ticks } from "./choice";
import { listChanges } from "./listChanges";

const noTicks: Ticks = {};

/** The checkout's uncommitted changes: the session's, and then the others. A new head has them read again. */
function useItems(sessionId: string, head?: string) {
  const hub = useHub();
  async function read() {
    const items: Item[][] = [];
    for (const scope of ["commit", "others"] as const) {
      const { files } = await listChanges(hub, { sessionId, scope });
      items.push(files.map((file) => ({ scope, file })));
    }
    return items.flat();
  }
  return useRead("changes/list", ["commit", sessionId], read, { stage: head });
}

interface Props {
  session: Session;
  /** Closes it, if a page shows it by itself and not as the window's overlay. */
  onClose?(): void;
  onCommitted?(): void;
}

export function Commit({ session, onClose, onCommitted }: Props) {
  const hub = useHub();
  const done = useDone();
  const agent = useAgentTitle(session.agent);
  const sessionId = session.id;
  // A commit that is made elsewhere, as in another tab, adds a notice to the session.
  const listed = useHubState((state) => state.sessions[sessionId]);
  const stage = listed?.status === "working" ? "working" : listed?.leafId;
  const { value: status, error } = useCall("git/status", { sessionId }, { stage });
  const { value: items, error: unlisted, reload } = useItems(sessionId, status?.commit);

  // What was typed or left out is kept until it is committed: a failing hook is mended with this dialog closed.
  const [own, keep, forget] = useUnsent<string | undefined>({ sessionId, name: "commit" }, undefined);
  const [leftOut, setLeftOut, forgetTicks] = useUnsent({ sessionId, name: "commitFiles" }, noTicks);
  // A tick may take in what is not the session's, such as a key, so it holds only for this one look at the files.
  const [ticks, setTicks] = useState(leftOut);
  const [all, setAll] = useState(false);
  const { paths, whole, seen } = choiceOf(items ?? [], ticks);
  const chosen = new Set([...paths, ...whole]).size;

  // A draft costs a model call, so it is of the files that were chosen when it was asked for.
  const [drafted, setDrafted] = useState<{ paths: string[]; whole: string[] }>();
  if (!drafted && own === undefined && chosen > 0) setDrafted({ paths, whole });
  const drafting = own === undefined && Boolean(drafted);
  const draft = useCall("git/draft", { sessionId, ...drafted }, { enabled: drafting });
  const message = own ?? draft.value?.message ?? "";

  async function commit() {
    keep(message);
    try {
      await hub.call("git/commit", { sessionId, message, ...(items ? { paths, whole, seen } : { all }) });
    } catch (refusal) {
      reload();
      throw refusal;
    }
    (onClose ?? done)();
    forget();
    forgetTicks();
    onCommitted?.();
  }
  function tick(item: Item, ticked: boolean) {
    const theirs = !ticked && item.file.mixed ? { [keyOf({ ...item, scope: "others" })]: false } : {};
    const next = { ...ticks, ...theirs, [keyOf(item)]: ticked };
    setTicks(next);
    setLeftOut(Object.fromEntries(Object.entries(next).filter(([, isTicked]) => !isTicked)));
  }
  const files = (scope: ChangeScope, title: string) => (
    <CommitFiles
      sessionId={sessionId}
      title={title}
      items={items?.filter((item) => item.scope === scope) ?? []}
      ticks={ticks}
      onTick={tick}
    />
  );
  const aside =
    drafting && !draft.value && !draft.error ? (
      <Busy>{`${agent} is drafting a message…`}</Busy>
    ) : (
      <Button
        look="quiet"
        className="-ml-3"
        disabled={chosen === 0}
        onClick={() => {
          forget();
          setDrafted({ paths, whole });
          draft.retry();
        }}
      >
        Draft again
      </Button>
    );
  const branch = status && ` on ${status.branch || "a detached head"}`;
  return (
    <Dialog title="Commit" onClose={onClose ?? dismiss}>
      <Form
        long
        action="Commit"
        doing="Committing…"
        aside={aside}
        disabled={!message.trim() || (items ? chosen === 0 && !status?.merging : !all) || Boolean(error)}
        onSubmit={commit}
      >
        <textarea
          aria-label="Commit message"
          placeholder={`Write a message, or wait for the draft. ${modifier} Enter commits.`}
          rows={5}
          className="field block resize-y font-mono text-[12.5px]"
          value={message}
          onChange={({ target }) => keep(target.value)}
          onKeyDown={({ key, ctrlKey, metaKey, currentTarget }) => {
            if (key === "Enter" && (ctrlKey || metaKey))
              currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.click();
          }}
        />
        {files("commit", "This session’s changes")}
        {files("others", "Other changes in the checkout, which stay unless you tick them")}
        {(error ?? unlisted) && <Problem message={error ?? unlisted ?? ""} />}
        {!error && unlisted && !items && (
          <Choice label="Commit all that is not ignored" checked={all} onChange={setAll}>
            Without a snapshot, this session’s changes cannot be told from others.
          </Choice>
        )}
        {!items && !unlisted && <Busy>Reading the files…</Busy>}
        {items && (
          <p role="status" className="text-dim wrap-anywhere">
            {status?.merging
              ? `Ends the merge${branch}.`
              : items.length === 0
                ? "There is nothing to commit."
                : `Commits ${plural(chosen, "file")}${branch ?? ""}.`}
          </p>
        )}
        {draft.error && (
          <p role="status" className="text-xs text-dim wrap-anywhere">
            No message could be drafted, so write your own. {draft.error}
          </p>
        )}
      </Form>
    </Dialog>
  );
}
