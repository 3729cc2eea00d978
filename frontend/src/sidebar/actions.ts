import { Archive, ArchiveRestore, CheckCheck, Columns2, Pencil, Pin, PinOff, Square, Trash2 } from "lucide-react";
import { markRead } from "../attention/read";
import { restore } from "../history/actions";
import { useOverview } from "../hub/hubs";
import type { Listed } from "../hub/overview";
import { allows } from "../hub/roles";
import type { Action } from "../shell/action";
import { ask, go, show, useNavigation } from "../shell/navigation";
import { hasRoomForTwo, openBeside } from "../shell/panes";
import { plural } from "../ui/format";
import { toast } from "../ui/toasts";
import { archive, forEach, subjectOf, update } from "./archive";
import { moveRows } from "./view";

export const isBusy = ({ session: { status } }: Listed) => status === "working" || status === "waiting";

export const mayChange = ({ place }: Listed) => place.reachable && allows(place.role, "operator");

export const stop = (all: Listed[]) =>
  forEach(all, ({ session, place }) => place.hub.call("turn/cancel", { sessionId: session.id }));

async function discard(all: Listed[]) {
  const { done, problems } = await forEach(all, async ({ session, place: { hub } }) =>
    hub.learn({ sessions: [(await hub.call("session/delete", { sessionId: session.id })).session] }),
  );
  if (done.length === 0) return;
  if (done.some(({ session }) => session.id === useNavigation.getState().route.id)) go({ page: "inbox" });
  const undo = () => forEach(done, ({ session, place }) => restore(place.hub, session.id));
  toast([`${subjectOf(done)} in the trash.`, ...problems].join("\n"), undo);
}

function askToDiscard(all: Listed[]) {
  const busy = all.filter(isBusy).length;
  if (busy === 0) return discard(all);
  ask({
    title: `Delete ${plural(all.length, "session")}?`,
    consequence: `That stops ${plural(busy, "running turn")} and drops the queued prompts. The trash keeps the rest.`,
    action: "Stop and delete",
    run: () => discard(all),
  });
}

/** An action for those of some sessions that it fits, if it fits any. */
function offer(fit: Listed[], action: Omit<Action, "run">, run: (fit: Listed[]) => unknown): Action[] {
  return fit.length > 0 ? [{ ...action, run: () => run(fit) }] : [];
}

/** Pinning and archiving. */
export function placingActions(chosen: Listed[]) {
  const all = chosen.filter((one) => mayChange(one) && !one.session.trashedAt);
  const archived = all.filter(({ session }) => session.archivedAt);
  const listed = all.filter(({ session }) => !session.archivedAt);
  const pinned = listed.filter(({ session }) => session.pinned);
  const unpinned = listed.filter(({ session }) => !session.pinned);
  const resting = listed.filter((one) => !isBusy(one));
  return [
    ...offer(unpinned, { name: "Pin", icon: Pin }, (fit) => update(fit, { pinned: true })),
    ...offer(pinned, { name: "Unpin", icon: PinOff }, (fit) => update(fit, { pinned: false })),
    ...offer(resting, { name: "Archive", also: "finish hide", icon: Archive }, archive),
    ...offer(archived, { name: "Unarchive", icon: ArchiveRestore }, (fit) => update(fit, { archived: false })),
  ];
}

/** What the list's menu offers for one row or several. */
export function rowActions(chosen: Listed[]): Action[] {
  const all = chosen.filter(mayChange);
  const { route } = useNavigation.getState();
  const unread = useOverview
    .getState()
    .reviews.filter(({ session, place }) => allows(place.role, "operator") && chosen.some(isOf(session.id)));
  const only = chosen.length === 1 ? chosen[0] : undefined;
  const actions: Action[] = [];
  if (only && route.page === "session" && route.id !== only.session.id && hasRoomForTwo())
    actions.push({ name: "Open beside", icon: Columns2, run: () => openBeside(only.session.id) });
  if (only && mayChange(only)) {
    const run = () => show({ kind: "rename", hub: only.place.hub, sessionId: only.session.id });
    actions.push({ name: "Rename…", icon: Pencil, run });
  }
  const read = () => markRead(unread.map(({ review }) => review)).then(() => moveRows());
  return [
    ...actions,
    ...offer(unread, { name: "Mark as read", icon: CheckCheck }, read),
    ...offer(all.filter(isBusy), { name: "Stop", icon: Square }, stop),
    ...placingActions(chosen),
    ...offer(all, { name: "Delete", icon: Trash2 }, askToDiscard),
  ];
}

const isOf = (id: string) => (one: Listed) => one.session.id === id;
