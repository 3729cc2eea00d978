import type { Hub } from "../hub/hub";
import type { Listed } from "../hub/overview";
import { uuid } from "../hub/uuid";
import type { HandResult, PullNews, Session } from "../protocol.gen";
import { go } from "../shell/navigation";
import { complain, toast } from "../ui/toasts";

const none: PullNews[] = [];

/** The failed checks and the comments of a session's pull request that wait in the inbox. */
export const newsOf = (session: Session) => session.pull?.news ?? none;

/** The id of a session's row of news in the inbox. */
export const rowOf = ({ session }: Listed) => `pull ${session.id}`;

/** With `again`, also those that do not wait in the inbox. */
export function hand(hub: Hub, { id: sessionId }: Session, ids: string[], again?: boolean) {
  const sent = hub.insist("pull/hand", { sessionId, turnId: uuid(), ids, again });
  return sent.then(tellHanded, complain);
}

/** It offers a member's page and does not go there, since the operator may be working through the inbox. */
function tellHanded({ memberId }: HandResult) {
  if (!memberId) return toast("Handed to the agent.");
  const open = async () => go({ page: "session", id: memberId });
  toast("Handed to the member that did the work.", open, "Open the member");
}

export const dismissNews = (hub: Hub, { id: sessionId }: Session, ids: string[]) =>
  hub.call("pull/dismiss", { sessionId, ids }).catch(complain);
