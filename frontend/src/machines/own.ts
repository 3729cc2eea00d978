import type { Hub } from "../hub/hub";
import { native } from "../native";
import type { Action } from "../shell/actions";
import { ask, show } from "../shell/navigation";

/** What an admin can do with the machine that a hub runs on. */
export function ownMachineActions(hub: Hub): Action[] {
  const { title } = hub;
  // The window starts its own daemon whenever that is not running.
  const bindings = hub.saved ? undefined : native();
  const verb = bindings ? "Restart" : "Stop";
  const stop = () =>
    ask({
      title: `${verb} the daemon on ${title}?`,
      consequence: `Its running turns are interrupted, and can be continued afterwards. ${bindings ? "" : "Unless it is a service, it can be started again only on that machine."}`,
      action: verb,
      run: () => hub.call("hub/stop", {}),
    });
  const actions: Action[] = [
    { name: `Rename ${title}…`, also: "machine", run: () => show({ kind: "renameMachine", hub }) },
    { name: `${verb} the daemon on ${title}…`, also: "quit", run: stop },
  ];
  if (!bindings) return actions;
  const browse = async () => bindings.OpenLink((await hub.call("ticket/create", {})).url);
  return [...actions, { name: "Open in a browser", run: browse }];
}
