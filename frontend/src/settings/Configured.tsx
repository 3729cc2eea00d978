import type { ReactNode } from "react";
import { useMachine } from "../hub/context";
import { Away } from "../machines/Away";
import { Confined } from "../machines/Confined";
import { MachinePage } from "../machines/MachinePage";
import type { ConfigResult } from "../protocol.gen";
import type { MachineRoute } from "../shell/navigation";
import { Loading } from "../ui/Part";
import { useConfig } from "./useConfig";

/** A section that is made of one machine's settings. */
export function ConfigPage(props: { title: string; route: MachineRoute; after?: ReactNode; children: ReactNode }) {
  const { title, route, after, children } = props;
  return (
    <MachinePage title={title} route={route}>
      {({ machine }) => (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it, and a viewer has no controls in it
        <div key={machine.id} tabIndex={0} className="relative overflow-y-auto -outline-offset-2">
          <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
            <Away>Its settings can be seen and changed once it is back.</Away>
            <Confined what="settings" />
            <Configured>{children}</Configured>
            {after}
          </div>
        </div>
      )}
    </MachinePage>
  );
}

/** Shows its children once the machine's settings are known, under what stands in the way of changing them. */
export function Configured({ children }: { children: ReactNode }) {
  const at = useMachine();
  const config = useConfig();
  if (!at?.online || at.allowDirs) return null;
  if (!config.value) return <Loading of={config} />;
  return (
    <>
      <p role="status" className="rounded-lg bg-sunk px-4 py-2.5 text-dim empty:hidden">
        {noteOn(config.value)}
      </p>
      {children}
    </>
  );
}

function noteOn({ settings, problem, needsRestart }: ConfigResult) {
  if (settings.every(({ change }) => change === "never")) return "Only an admin of this machine can change these.";
  if (problem) return "While config.yaml has a fault, the last good settings hold, and only its text can be changed.";
  if (needsRestart.length > 0) return `The change to ${needsRestart.join(" and ")} waits for a restart of the daemon.`;
}
