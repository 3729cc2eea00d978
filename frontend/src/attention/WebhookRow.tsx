import { useState } from "react";
import { useHub, useMachine, useReachable } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import type { Webhook, WebhookFormat } from "../protocol.gen";
import { ask } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { Problem } from "../ui/Problem";
import { Select } from "../ui/Select";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";

const formats: Record<WebhookFormat | "", string> = {
  "": "Go by the address",
  ntfy: "ntfy",
  slack: "Slack",
  json: "JSON",
};

export function WebhookRow({ label }: { label: string }) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const reachable = useReachable();
  const [editing, setEditing] = useState(false);
  const { value, error, reload } = useCall("webhook/get", { machine });
  const test = useAction(async () => {
    // The machine keeps why a message did not arrive, until one does or the settings are saved.
    await hub.call("webhook/test", { machine }).finally(reload);
    toast(`${label} sent a message to ${value?.host}.`);
  }, value?.problem);
  const remove = () =>
    ask({
      title: `Remove the webhook of ${label}?`,
      consequence: "Its address is forgotten, and nothing more is sent.",
      action: "Remove",
      run: () => hub.call("webhook/configure", { machine, off: true }),
    });
  const problem = error ?? (value?.host && (test.error ?? value.problem));
  return (
    <li aria-label={label} className="space-y-2.5 px-4 py-3">
      <div className="flex flex-wrap items-center gap-1.5">
        <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
          <p className="font-medium">{label}</p>
          <p className="text-xs text-dim">
            {!reachable
              ? "Offline. Its webhook can be changed once it is back."
              : value?.host
                ? `Posts to ${value.host} · ${formats[value.settings.format ?? "ntfy"]} · after ${value.settings.after}`
                : value
                  ? "No webhook"
                  : !error && "Loading…"}
          </p>
        </div>
        {reachable && value?.host && (
          <>
            <Button look="quiet" small onClick={remove}>
              Remove
            </Button>
            <Button small disabled={test.busy} onClick={test.run}>
              Send a test
            </Button>
          </>
        )}
        {reachable && value && (
          <Button small onClick={() => setEditing(true)}>
            {value.host ? "Change" : "Set up"}
          </Button>
        )}
      </div>
      {reachable && problem && <Problem message={messageOf(problem)} />}
      {editing && value && (
        <Dialog title={`Webhook of ${label}`} onClose={() => setEditing(false)}>
          <Settings webhook={value} onSaved={() => setEditing(false)} />
        </Dialog>
      )}
    </li>
  );
}

function Settings({ webhook: { settings, host }, onSaved }: { webhook: Webhook; onSaved(): void }) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const [next, setNext] = useState({ after: "30s", ...settings });
  const change = (part: Webhook["settings"]) => setNext({ ...next, ...part });
  return (
    <Form action="Save" onSubmit={() => hub.call("webhook/configure", { machine, ...next }).then(onSaved)}>
      <Field
        label="Address"
        required={!host}
        placeholder={host ? `The present one, at ${host}` : "https://ntfy.sh/your-secret-topic"}
        hint="It stays on that machine, and is never shown again."
        value={next.url ?? ""}
        onChange={(url) => change({ url: url.trim() })}
      />
      <div className="grid grid-cols-2 gap-3">
        <Select
          label="Format"
          value={next.format ?? ""}
          options={formats}
          onChange={(format) => change({ format: format || undefined })}
        />
        <Field label="Once a request has waited" value={next.after} onChange={(after) => change({ after })} />
      </div>
      <div className="space-y-2">
        <Choice
          label="Finished turns too"
          checked={Boolean(next.completed)}
          onChange={(completed) => change({ completed })}
        >
          Those that failed or were interrupted are always sent.
        </Choice>
        <Choice label="Include details" checked={Boolean(next.details)} onChange={(details) => change({ details })}>
          Sessions’ names, commands, titles and errors, which may hold secrets. Otherwise a session goes by its id.
        </Choice>
      </div>
    </Form>
  );
}
