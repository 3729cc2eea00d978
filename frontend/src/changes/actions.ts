import type { Hub } from "../hub/hub";
import type { Session } from "../protocol.gen";
import type { Action } from "../shell/action";
import { show } from "../shell/navigation";
import { toast } from "../ui/toasts";

/** Names of sessions or files, for a sentence. */
export function names(all: string[]) {
  const shown = all.slice(0, 3).map((name) => `“${name}”`);
  return new Intl.ListFormat("en").format(all.length > 3 ? [...shown, `${all.length - 3} more`] : shown);
}

/** Says that the files were put back, or which were not. */
export function tellOfRewind(hub: Hub, session: Session, kept?: string[]) {
  toast("The files were put back.", async () => show({ kind: "undoRewind", hub, session }));
  if (kept?.length) show({ kind: "kept", hub, session, kept });
}

/** The steps that finish a session's work, for the palette. Each says so if there is nothing for it to do. */
export function finishActions(hub: Hub, session: Session): Action[] {
  const open = (kind: "commit" | "pullRequest" | "merge") => () => show({ kind, hub, session });
  async function push() {
    toast("Pushing…");
    toast(`Pushed to ${(await hub.call("git/push", { sessionId: session.id })).upstream}.`);
  }
  return [
    { name: "Commit…", also: "git", run: open("commit") },
    { name: "Push the branch", also: "git", run: push },
    { name: "Open a pull request…", also: "git github pr", run: open("pullRequest") },
    ...(session.worktree ? [{ name: "Merge the branch…", also: "git", run: open("merge") }] : []),
  ];
}
