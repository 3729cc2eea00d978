import { useHub, useHubState } from "../hub/context";
import { messageOf } from "../hub/errors";
import { useCall } from "../hub/useCall";
import type { PushSettings } from "../protocol.gen";
import { href } from "../shell/navigation";
import { recall } from "../storage";
import { Button } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { Choice } from "../ui/Form";
import { Problem } from "../ui/Problem";
import { complain, toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { canPush, needsHomeScreen } from "./app";
import { change, turnOff, turnOn } from "./subscription";

/** Pushes to this browser from the hub that served it, or the way to get some. */
export function PushChoice() {
  if (needsHomeScreen()) return <HomeScreen />;
  return canPush() ? <Pushes /> : <Elsewhere />;
}

function Pushes() {
  const hub = useHub();
  const { value, error } = useCall("push/get", {});
  const device = value?.device;
  const publicKey = value?.publicKey ?? "";
  const on = useAction(() => turnOn(hub, publicKey, device?.settings ?? {}));
  const off = useAction(() => turnOff(hub));
  const test = useAction(async () => {
    await hub.call("push/test", {});
    toast("The push is on its way.");
  }, device?.problem);
  const set = (part: PushSettings) => change(hub, publicKey, { ...device?.settings, ...part }).catch(complain);
  const problem = error ?? on.error ?? off.error ?? test.error ?? device?.problem;
  return (
    <div className="space-y-2">
      <div className="box flex flex-wrap items-center gap-1.5 px-4 py-3">
        <p className="min-w-0 flex-1 basis-72 wrap-anywhere">
          <span className="block font-medium">{device ? "Pushes are on" : "Pushes are off"}</span>
          <span className="block text-xs text-dim">
            {device
              ? `Sent once something has waited ${device.settings.after} with nobody looking, through ${device.host}.`
              : "They reach this device with the page closed, and open the card. Only this device can read them."}
          </span>
        </p>
        {device && (
          <>
            <Button look="quiet" small disabled={off.busy} onClick={off.run}>
              Turn off
            </Button>
            <Button small disabled={test.busy} onClick={test.run}>
              Send a test push
            </Button>
          </>
        )}
        {value && (!device || device.problem) && (
          <Button look="main" small disabled={on.busy} onClick={on.run}>
            {device ? "Turn on again" : "Turn on pushes"}
          </Button>
        )}
      </div>
      {problem && <Problem message={messageOf(problem)} />}
      {device && (
        <>
          <Choice
            label="Push finished turns too"
            checked={Boolean(device.settings.completed)}
            onChange={(completed) => set({ completed })}
          >
            Those that failed or were interrupted are always pushed.
          </Choice>
          <Choice
            label="Hide details"
            checked={Boolean(device.settings.hideDetails)}
            onChange={(hideDetails) => set({ hideDetails })}
          >
            Keeps sessions’ names, commands and errors off the lock screen.
          </Choice>
        </>
      )}
    </div>
  );
}

/** An app on the Home Screen shares no storage with Safari, so the credential goes over by the clipboard. */
function HomeScreen() {
  return (
    <div className="box space-y-2 px-4 py-3">
      <p className="font-medium">Pushes need the app on your Home Screen</p>
      <ol className="list-decimal space-y-1 pl-5 text-dim">
        <li>
          <span className="flex items-center gap-1">
            Copy this device’s key. It is a secret.
            <CopyButton text={recall<string>("token") ?? ""} label="Copy the key" />
          </span>
        </li>
        <li>Tap Share, and then Add to Home Screen.</li>
        <li>Open the app, paste the key, and turn pushes on.</li>
      </ol>
    </div>
  );
}

function Elsewhere() {
  const admin = useHubState(({ role }) => role === "admin");
  return (
    <p className="text-dim">
      A phone can get a push that opens the card.{" "}
      {admin ? (
        <a href={href({ page: "machines" })} className="text-text underline underline-offset-2">
          Add one under Machines.
        </a>
      ) : (
        "An admin adds one under Machines."
      )}
    </p>
  );
}
