import { type Attached, joined, without } from "../attachments/attached";
import { uuid } from "../hub/uuid";
import type { Shell, TurnOptions } from "../protocol.gen";
import { readUnsent, useUnsent, writeUnsent } from "../unsent/store";

export interface Draft {
  text: string;
  attachments: Attached[];
  /** A profile that restricts this message's turn alone. */
  profile?: string;
  /** Set if a text that begins with `!` is meant for the agent. */
  asPrompt?: boolean;
  /** Set by the first attempt to send and kept until the draft changes, so that a retry cannot run it twice. */
  turnId?: string;
}

const empty: Draft = { text: "", attachments: [] };
const slotOf = (sessionId: string) => ({ sessionId, name: "composer" });

export const draftOf = (sessionId: string) => readUnsent<Draft>(slotOf(sessionId)) ?? empty;

export const useDraft = (sessionId: string) => useUnsent(slotOf(sessionId), empty)[0];

function save(sessionId: string, draft: Draft) {
  const blank = !draft.text && draft.attachments.length === 0 && !draft.profile;
  writeUnsent(slotOf(sessionId), blank ? undefined : draft);
}

export function editDraft(sessionId: string, change: (draft: Draft) => Partial<Draft>) {
  const draft = draftOf(sessionId);
  const next = { ...draft, ...change(draft) };
  save(sessionId, { ...next, asPrompt: next.text.startsWith("!") ? next.asPrompt : undefined, turnId: undefined });
}

/** Puts an earlier prompt back in the composer, above whatever is there. Only a command, and only alone, would run as one. */
export function restoreToDraft(
  sessionId: string,
  prompt: { text?: string; attachments?: Attached[]; options?: TurnOptions; shell?: Shell },
) {
  editDraft(sessionId, ({ text, attachments, profile }) => ({
    ...(prompt.text && { asPrompt: !prompt.shell || Boolean(text) }),
    profile: prompt.options?.profile ?? profile,
    text: [prompt.text, text].filter(Boolean).join("\n\n"),
    attachments: joined(prompt.attachments ?? [], attachments),
  }));
}

/** The draft, with the id under which it is to be sent. */
export function sealDraft(sessionId: string) {
  const draft = draftOf(sessionId);
  const sealed = { ...draft, turnId: draft.turnId ?? uuid() };
  save(sessionId, sealed);
  return sealed;
}

/** Removes what was sent, and keeps what has been added since. */
export function clearSent(sessionId: string, sent: Draft) {
  editDraft(sessionId, ({ text, attachments, profile }) => ({
    profile: profile === sent.profile ? undefined : profile,
    text: text.startsWith(sent.text) ? text.slice(sent.text.length) : text,
    attachments: without(attachments, sent.attachments),
  }));
}
