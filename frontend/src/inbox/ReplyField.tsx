import { deliver } from "../attachments/upload";
import { clearSent, editDraft, sealDraft, useDraft } from "../composer/drafts";
import { useAgentTitle, useHub } from "../hub/context";
import type { Session } from "../protocol.gen";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { Note } from "./Note";

/** Sends a session its next prompt. The text is the composer's draft, so that it is still there if the card goes. */
export function ReplyField({ session, onClose }: { session: Session; onClose(): void }) {
  const hub = useHub();
  const sessionId = session.id;
  const { text, attachments, profile } = useDraft(sessionId);
  const agent = useAgentTitle(session.agent);

  const send = useAction(async () => {
    const draft = sealDraft(sessionId);
    await hub.insist("turn/start", {
      sessionId,
      turnId: draft.turnId,
      text: draft.text,
      attachments: await deliver(hub, sessionId, draft.attachments),
      options: draft.profile ? { profile: draft.profile } : undefined,
    });
    clearSent(sessionId, draft);
    onClose();
  });

  return (
    <div className="w-full space-y-2">
      {attachments.length > 0 && (
        <p className="text-xs text-dim">The draft has {plural(attachments.length, "attachment")}.</p>
      )}
      {profile && <p className="text-xs text-dim">The profile {profile} restricts its turn.</p>}
      <Note
        focused
        action="Send"
        label="Your reply"
        placeholder={`Message ${agent}`}
        disabled={send.busy || (!text.trim() && attachments.length === 0)}
        value={text}
        onChange={(text) => editDraft(sessionId, () => ({ text, asPrompt: true }))}
        onSend={() => send.run()}
        onCancel={onClose}
      />
      {send.error && <Problem message={send.error} />}
    </div>
  );
}
