import { Through } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { allows } from "../hub/roles";
import { needsHomeScreen, usePushed } from "../phone/app";
import { PushChoice } from "../phone/PushChoice";
import { Header } from "../shell/Header";
import { Button } from "../ui/Button";
import { Choice } from "../ui/Form";
import { Problem } from "../ui/Problem";
import { notify, switchNotifications, useNotifications } from "./notifications";
import { WebhookRow } from "./WebhookRow";

const obstacles: Record<string, string> = {
  blocked: "This browser blocks notifications from here. Allow them in its settings for this site.",
  unsupported: "This browser cannot show notifications on this page. A webhook can reach you instead.",
};

export function NotificationsPage() {
  const { standing, problem } = useNotifications();
  // Pushes take the place of the page’s own notifications.
  const byPush = usePushed(({ on }) => on) || needsHomeScreen();
  const places = useOverview(({ places }) => places).filter(({ role }) => allows(role, "admin"));
  return (
    <>
      <Header title="Notifications" />
      <div className="overflow-y-auto">
        <div className="column max-w-[760px] space-y-8 py-6 md:py-10">
          <section aria-label="On this device" className="space-y-3">
            <div className="flex h-7 items-center justify-between">
              <h2 className="text-base font-semibold">On this device</h2>
              {standing === "on" && !byPush && (
                <Button small onClick={() => notify("Switchboard", "Notifications work on this device.", () => {})}>
                  Show one now
                </Button>
              )}
            </div>
            <PushChoice />
            {byPush ? null : obstacles[standing] ? (
              <p className="rounded-lg bg-sunk px-4 py-3 text-dim">{obstacles[standing]}</p>
            ) : (
              <Choice label="Show notifications" checked={standing === "on"} onChange={switchNotifications}>
                When something needs you or a turn ends, unless you are looking at it. This page has to be open.
              </Choice>
            )}
            {problem && !byPush && (
              <Problem message={`The last one could not be shown. A webhook can reach you instead.\n${problem}`} />
            )}
          </section>
          <section aria-label="While you are away" className="space-y-3">
            <div>
              <h2 className="text-base font-semibold">While you are away</h2>
              <p className="text-dim">
                A machine can post to ntfy, Slack or any webhook about its own sessions, with this page closed.{" "}
                {places.length === 0 && "An admin can set that up."}
              </p>
            </div>
            <ul className="box divide-y empty:hidden">
              {places.map(({ hub, machine, label }) => (
                <Through key={machine.id} hub={hub} machineId={machine.id}>
                  <WebhookRow label={label} />
                </Through>
              ))}
            </ul>
          </section>
        </div>
      </div>
    </>
  );
}
