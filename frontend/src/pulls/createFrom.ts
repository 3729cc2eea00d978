import { editDraft } from "../composer/drafts";
import type { Hub } from "../hub/hub";
import type { CreateParams } from "../protocol.gen";

/** Makes a session from an issue or a pull request. Its first prompt waits in the composer, to be read before it is sent. */
export async function createFrom(hub: Hub, params: CreateParams, from: string) {
  const { session, prompt } = await hub.insist("session/createFrom", { ...params, from });
  editDraft(session.id, () => ({ text: prompt }));
  return { session };
}
