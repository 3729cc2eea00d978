import { type Attached, joined } from "../attachments/attached";
import { deliver } from "../attachments/upload";
import { looksLikeCommand } from "../command/commands";
import { clearSent, editDraft, sealDraft } from "../composer/drafts";
import { messageOf } from "../hub/errors";
import type { Hub } from "../hub/hub";
import type { CreateParams, Session } from "../protocol.gen";
import { createFrom } from "../pulls/createFrom";
import { toast } from "../ui/toasts";

/** A branch's name takes no more of a prompt than this. */
const topicLength = 200;

/** Makes a session, and moves the prompt to its composer, where nothing that fails later can lose it. */
export async function create(hub: Hub, params: CreateParams, from: string, prompt: string, attachments: Attached[]) {
  const topic = [...prompt.trim()].slice(0, topicLength).join("") || undefined;
  const { session } = await (from ? createFrom(hub, params, from) : hub.insist("session/create", { ...params, topic }));
  hub.learn({ sessions: [session] });
  if (prompt.trim()) editDraft(session.id, ({ text }) => ({ text: [text, prompt].filter(Boolean).join("\n\n") }));
  editDraft(session.id, (draft) => ({ attachments: joined(draft.attachments, attachments) }));
  return session;
}

/** Sends a new session's draft, and reports whether it did. One from an issue, or a shell command, waits to be read. */
export async function begin(hub: Hub, session: Session, from: string, prompt: string) {
  const sessionId = session.id;
  if (from || !prompt.trim() || looksLikeCommand(prompt)) {
    // An agent runs the hooks of its folder as it starts, and those of a pull request have yet to be read.
    if (!session.pull) void hub.wake(sessionId);
    return false;
  }
  const draft = sealDraft(sessionId);
  try {
    const behavior = session.status === "idle" ? "newTurn" : "followUp";
    const attachments = await deliver(hub, sessionId, draft.attachments);
    await hub.insist("turn/start", { sessionId, turnId: draft.turnId, text: draft.text, attachments, behavior });
    clearSent(sessionId, draft);
    return true;
  } catch (error) {
    toast(`${messageOf(error).replace(/\.?$/, ".")} The message is in the composer.`);
    return false;
  }
}
