import { RefreshCw } from "lucide-react";
import { useCan, useHub, useMachine, useNow, useReachable } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { Confined } from "../machines/Confined";
import { ago } from "../machines/presence";
import type { Plugin } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Chip } from "../ui/Chip";
import { plural, tilde } from "../ui/format";
import { Blank, Loading, Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";

export function PluginsTab() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const canReload = [useCan("admin"), useReachable()].every(Boolean);
  const listed = useCall("plugin/list", { machine }, { enabled: !at?.allowDirs });
  const reload = useAction(async () => {
    await hub.call("plugin/reload", { machine });
    toast("Reloaded, for live sessions too.");
  });
  if (at?.allowDirs) return <Confined what="plugins" />;
  const plugins = listed.value?.plugins;
  return (
    <Part
      title="Plugins"
      about={`Programs on ${at?.name} that add commands, context or a footer line.`}
      action={
        canReload && (
          <Button disabled={reload.busy} onClick={reload.run}>
            <RefreshCw /> Reload plugins
          </Button>
        )
      }
    >
      {reload.error && <Problem message={reload.error} />}
      <Loading of={listed} />
      {plugins?.length === 0 && (
        <Blank example={"run: [sh, -c, date]\nfooter: true"}>
          There is none yet. Put a manifest in Switchboard’s home folder as `plugins/NAME/plugin.yaml`, and reload:
        </Blank>
      )}
      <ul className="box divide-y empty:hidden">
        {plugins?.map((plugin) => (
          <PluginRow key={plugin.name} plugin={plugin} />
        ))}
      </ul>
    </Part>
  );
}

function PluginRow({ plugin }: { plugin: Plugin }) {
  const { name, description, file, fault, commands, events, droppedEvents, lastFailure } = plugin;
  const home = useMachine()?.homeDir;
  const now = useNow();
  return (
    <li aria-label={name} className="space-y-2 px-4 py-3 wrap-anywhere">
      <div>
        <p className="font-medium">
          {name} {fault && <span className="ml-1 text-xs font-normal text-bad">not loaded</span>}
        </p>
        {description && <p>{description}</p>}
        <p className="text-xs text-dim">{tilde(file, home)}</p>
      </div>
      <div className="flex flex-wrap gap-1.5 empty:hidden">
        {commands.map((command) => (
          <Chip key={command.name} title={command.description}>
            <code>/{command.name}</code>
          </Chip>
        ))}
        {plugin.context && <Chip>Adds context</Chip>}
        {plugin.footer && <Chip>Footer</Chip>}
        {events.length > 0 && <Chip>Observes {events.join(", ")}</Chip>}
      </div>
      {fault && <Problem quiet message={messageOf(fault)} />}
      {lastFailure && <Problem quiet message={`Failed ${ago(lastFailure.time, now)}. ${lastFailure.message}`} />}
      {droppedEvents > 0 && <p className="text-xs text-bad">It has missed {plural(droppedEvents, "event")}.</p>}
    </li>
  );
}
