import { ArrowRightLeft, Copy, Download, GitBranchPlus, MessageCircleQuestion, TextSearch, Trash2 } from "lucide-react";
import { tellOfRewind } from "../changes/actions";
import { restoreToDraft } from "../composer/drafts";
import { kindOf, messageOf } from "../hub/errors";
import type { Hub } from "../hub/hub";
import type { Place } from "../hub/overview";
import { allows } from "../hub/roles";
import { uuid } from "../hub/uuid";
import { learningActions } from "../library/actions";
import type { Entry, NavigateParams, Session } from "../protocol.gen";
import type { Action } from "../shell/action";
import { ask, find, go, show, useNavigation } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { duration, nameOf } from "../ui/format";
import { modifier } from "../ui/keys";
import { toast } from "../ui/toasts";

export const filesStay = "Files are not rolled back.";

export function openSession(hub: Hub, session: Session) {
  hub.learn({ sessions: [session] });
  go({ page: "session", id: session.id });
}

export const clone = async (hub: Hub, sessionId: string) =>
  openSession(hub, (await hub.insist("session/clone", { sessionId, newSessionId: uuid() })).session);

/** The profile that an entry's turn had beyond its session's. A copied entry's turn ran elsewhere. */
async function profileOf(hub: Hub, sessionId: string, turnId?: string) {
  try {
    return turnId && (await hub.call("turn/get", { sessionId, turnId })).turn.options?.profile;
  } catch (error) {
    if (kindOf(error) !== "not_found") throw error;
  }
}

/** Moves the active branch, and says how the files fared if they were to go along. */
export async function navigate(hub: Hub, to: NavigateParams) {
  const result = await hub.call("session/navigate", to);
  if (to.files) tellOfRewind(hub, result.session, result.kept);
  return result;
}

/** Has a move's summary made, which takes a while, and reports whether the move is still wanted after that. */
export async function prepareMove(hub: Hub, to: NavigateParams, isWanted: () => boolean) {
  if (!to.summarize) return true;
  await hub.call("session/navigate", { ...to, prepare: true });
  if (!isWanted()) toast("The dialog was closed, so the session stays where it was.");
  return isWanted();
}

/**
 * Goes back to before a user's message, and sends a prompt in its place, as restricted as that was.
 * One that cannot be sent, or is no longer wanted once the move is made, becomes a draft.
 */
export async function resend(
  hub: Hub,
  to: NavigateParams,
  prompt: Pick<Entry, "text" | "attachments" | "turnId" | "context">,
  isWanted = () => true,
) {
  const { sessionId } = to;
  const profile = await profileOf(hub, sessionId, prompt.turnId);
  const options = profile ? { profile } : undefined;
  await navigate(hub, to);
  if (!isWanted()) {
    restoreToDraft(sessionId, { ...prompt, options });
    toast("The dialog was closed, so nothing was sent. The session has gone back, and the message is in the composer.");
    return false;
  }
  const attachments = prompt.attachments?.map(({ type, name, blobId }) => ({ type, name, blobId }));
  try {
    await hub.insist("turn/start", {
      sessionId,
      turnId: uuid(),
      text: prompt.text,
      context: prompt.context,
      attachments,
      options,
    });
    return true;
  } catch (error) {
    restoreToDraft(sessionId, { ...prompt, options });
    toast(`${messageOf(error).replace(/\.?$/, ".")} The message is in the composer.`);
    return false;
  }
}

/** How long a machine keeps a deleted session, in words, if it has said. */
export function trashTime(hub: Hub, machineId: string) {
  const seconds = hub.store.getState().catalogs[machineId]?.trashSeconds;
  return seconds ? duration(1000 * seconds) : undefined;
}

export async function restore(hub: Hub, sessionId: string) {
  const { session } = await hub.call("session/restore", { sessionId });
  hub.learn({ sessions: [session] });
  return session;
}

async function discard(hub: Hub, sessionId: string) {
  const { session } = await hub.call("session/delete", { sessionId });
  hub.learn({ sessions: [session] });
  if (useNavigation.getState().route.id === sessionId) go({ page: "inbox" });
  toast(`“${nameOf(session)}” is in the trash.`, async () => openSession(hub, await restore(hub, sessionId)));
}

/** What this device can do with a session's history now. Reading and copying need only the hub. */
export function historyActions(session: Session, place: Pick<Place, "hub" | "role" | "connected" | "reachable">) {
  const { hub, role, connected, reachable } = place;
  const { id: sessionId, status, leafId, trashedAt } = session;
  const operator = allows(role, "operator") && !trashedAt;
  const mayBranch = operator && !isRun(session);
  const busy = status === "working" || status === "waiting";
  const actions: (Action | false)[] = [
    { name: "Find in this session", icon: TextSearch, key: `${modifier} F`, run: find },
    mayBranch &&
      reachable &&
      Boolean(leafId) && {
        name: "Ask a side question…",
        icon: MessageCircleQuestion,
        run: () => show({ kind: "ask", hub, session }),
      },
    mayBranch &&
      reachable && {
        name: "Clone session",
        also: "copy duplicate",
        icon: Copy,
        run: () => clone(hub, sessionId),
      },
    mayBranch &&
      reachable && {
        name: "Clone into a new worktree…",
        also: "copy git branch",
        icon: GitBranchPlus,
        run: () => show({ kind: "handOff", hub, session, worktree: true }),
      },
    mayBranch &&
      connected && {
        name: "Hand off…",
        also: "fork move another agent machine folder",
        icon: ArrowRightLeft,
        run: () => show({ kind: "handOff", hub, session }),
      },
    ...(isRun(session) ? [] : learningActions(session, place)),
    connected && {
      name: "Export…",
      also: "save download markdown html json",
      icon: Download,
      run: () => show({ kind: "export", hub, session }),
    },
    operator &&
      reachable && {
        name: "Delete session",
        also: "trash remove",
        icon: Trash2,
        run: () =>
          busy
            ? ask({
                title: `Delete ${nameOf(session)}?`,
                consequence: `Its running turn is stopped, and its queued prompts are dropped. The session stays in the trash for ${trashTime(hub, session.machineId) ?? "a while"}.`,
                action: "Stop and delete",
                run: () => discard(hub, sessionId),
              })
            : discard(hub, sessionId),
      },
  ];
  return actions.filter((action) => action !== false);
}
