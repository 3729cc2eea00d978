import { Smartphone } from "lucide-react";
import { useState } from "react";
import { useHub } from "../hub/context";
import { messageOf } from "../hub/errors";
import { Holder, Section } from "../machines/Access";
import type { Phone, PhoneWay, PushDevice } from "../protocol.gen";
import { ask } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Facts } from "../ui/Facts";
import { Advice, Problem } from "../ui/Problem";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { AddPhone } from "./AddPhone";

const ways: Record<PhoneWay, string> = {
  tailscale: "Tailscale’s, within your tailnet",
  domain: "The hub’s own, which it renews",
  listener: "That of the listener’s address",
};

export function PhoneSection({ phone }: { phone: Phone }) {
  const hub = useHub();
  const [dialog, setDialog] = useState<"add" | "change">();
  const { way, url, expiresAt, problem, devices } = phone;
  const turnOff = () =>
    ask({
      title: "Turn the phones’ address off?",
      consequence: `Every device that reaches ${hub.title} at ${url} is cut off. It keeps its credential, and gets pushes until you revoke it.`,
      action: "Turn off",
      run: () => hub.call("phone/turnOff", {}),
    });
  const actions = (
    <span className="flex gap-1">
      {way && way !== "listener" && (
        <Button look="quiet" small onClick={turnOff}>
          Turn off
        </Button>
      )}
      {way && (
        <Button look="quiet" small onClick={() => setDialog("change")}>
          Change
        </Button>
      )}
      <Button small onClick={() => setDialog("add")}>
        <Smartphone /> Add a phone
      </Button>
    </span>
  );
  const until =
    expiresAt && `. It lasts until ${new Date(expiresAt).toLocaleDateString("en", { dateStyle: "medium" })}`;
  return (
    <Section title="Phones" action={actions}>
      {problem && <Problem quiet message={messageOf(problem)} />}
      {way ? (
        <Facts
          of={{
            Address: <span className="font-mono text-[12.5px]">{url}</span>,
            Certificate: ways[way] + (until ?? ""),
          }}
          className="box space-y-1.5 px-4 py-3"
        />
      ) : (
        <p className="text-dim">None. A phone can install this as an app, and get a push when something needs you.</p>
      )}
      {devices.length > 0 && (
        <ul className="box divide-y">
          {devices.map((device) => (
            <Pushed key={device.deviceId} device={device} />
          ))}
        </ul>
      )}
      {dialog && <AddPhone phone={phone} changing={dialog === "change"} onClose={() => setDialog(undefined)} />}
    </Section>
  );
}

function Pushed({ device: { deviceId, name, host, problem } }: { device: PushDevice }) {
  const hub = useHub();
  const test = useAction(async () => {
    await hub.call("phone/test", { deviceId });
    toast(`A push is on its way to ${name}.`);
  }, problem);
  const failure = test.error ?? problem;
  const action = (
    <Button small disabled={test.busy} onClick={test.run}>
      Send a test
    </Button>
  );
  return (
    <Holder name={name} action={action}>
      Gets pushes through {host}
      {failure && (
        <p className="text-bad">
          <Advice>{messageOf(failure)}</Advice>
        </p>
      )}
    </Holder>
  );
}
