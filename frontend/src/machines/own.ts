import type { Hub } from "../hub/hub";
import { native } from "../native";
import type { Action } from "../shell/action";
import { ask, show } from "../shell/navigation";

/** What an admin can do with the machine that a hub runs on. */
export function ownMachineActions(hub: Hub): Action[] {
  const { title } = hub;
  const end = (verb: string, more: string, run: () => Promise<unknown>): Action => ({
    name: `${verb} the daemon on ${title}…`,
    run: () =>
      ask({
        title: `${verb} the daemon on ${title}?`,
        consequence: `Its running turns are interrupted, and can be continued afterwards. ${more}`,
        action: verb,
        run,
      }),
  });
  const bindings = hub.saved ? undefined : native();
  const actions: Action[] = [
    { name: `Rename ${title}…`, also: "machine", run: () => show({ kind: "renameMachine", hub }) },
    end("Restart", "", () => hub.call("hub/restart", { now: true })),
    end("Stop", bindings ? "" : "It can be started again only on that machine.", () => hub.call("hub/stop", {})),
  ];
  if (bindings) {
    const run = async () => bindings.OpenLink((await hub.call("ticket/create", {})).url);
    actions.push({ name: "Open in a browser", run });
  }
  return actions;
}
