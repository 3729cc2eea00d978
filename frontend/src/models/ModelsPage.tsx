import { Plus } from "lucide-react";
import { useState } from "react";
import { useAgents } from "../agents/useAgents";
import { useAgent, useCan, useHub, useMachine, useReachable } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { Away } from "../machines/Away";
import { Confined } from "../machines/Confined";
import { MachinePage } from "../machines/MachinePage";
import type { ProviderInfo } from "../protocol.gen";
import { BuiltinSettings } from "../settings/BuiltinSettings";
import { ask, show } from "../shell/navigation";
import { Button } from "../ui/Button";
import { Blank, Loading, Part } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { ModelList } from "./ModelList";
import { apis, ProviderDialog } from "./ProviderDialog";

const sources: Record<ProviderInfo["source"], string> = {
  config: "from config.yaml",
  environment: "from the environment",
  settings: "added here",
};

/** The built-in agent's providers and models, one machine at a time. */
export function ModelsPage({ machineId }: { machineId?: string }) {
  return (
    <MachinePage title="Models" route={{ page: "models", id: machineId }} actions={<Start />}>
      {({ machine }) => (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it, and a viewer has no controls in it
        <div key={machine.id} tabIndex={0} className="relative overflow-y-auto -outline-offset-2">
          <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
            <Away>Its models can be seen and changed once it is back.</Away>
            <Confined what="providers" />
            {machine.online && <Settings />}
            <BuiltinSettings />
          </div>
        </div>
      )}
    </MachinePage>
  );
}

function Start() {
  const machineId = useMachine()?.id;
  const ready = [useAgent("builtin")?.available, useCan("operator"), useReachable()].every(Boolean);
  if (!ready) return null;
  return (
    <Button look="main" small className="ml-auto" onClick={() => show({ kind: "new", machineId, agent: "builtin" })}>
      Start a session
    </Button>
  );
}

function Settings() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const admin = useCan("admin");
  const [dialog, setDialog] = useState<{ provider?: ProviderInfo }>();
  const models = useCall("model/list", { machine });
  const listed = useCall("provider/list", { machine }, { enabled: !at?.allowDirs });
  // Whether the built-in agent is available depends on its providers.
  useAgents();
  const providers = listed.value?.providers;
  const error = listed.error ?? models.error;

  if (at?.allowDirs) return models.value ? <ModelList {...models.value} /> : <Loading of={models} />;

  const remove = ({ name }: ProviderInfo) =>
    ask({
      title: `Remove ${name}?`,
      consequence: `It is deleted from ${at?.name}, with its key. Sessions that use its models will need another.`,
      action: "Remove",
      run: () => hub.call("provider/remove", { machine, name }),
    });

  return (
    <>
      <Part
        title="Providers"
        about={`Where the built-in agent on ${at?.name} gets its models.`}
        action={
          admin &&
          providers && (
            <Button look={providers.length > 0 ? "plain" : "main"} onClick={() => setDialog({})}>
              <Plus /> Add a provider
            </Button>
          )
        }
      >
        {error && <Problem message={error} retry={models.reload} />}
        {!providers ? (
          !error && <Busy>Looking for providers…</Busy>
        ) : providers.length === 0 ? (
          <Blank>{`There is none yet. An API key is enough, or a local server such as Ollama. ${admin ? "" : "An admin can add one."}`}</Blank>
        ) : (
          <ul className="box divide-y">
            {providers.map((provider) => {
              const { name, api, baseUrl, source, hasKey, headers, problem } = provider;
              return (
                <li key={name} aria-label={name} className="space-y-2.5 px-4 py-3">
                  <div className="flex flex-wrap items-center justify-end gap-1">
                    <div className="min-w-0 flex-1 basis-56 space-y-0.5 wrap-anywhere">
                      <p className="font-medium">
                        {name} <span className="ml-1 text-xs font-normal text-dim">{sources[source]}</span>
                      </p>
                      <p className="text-xs text-dim">
                        {[baseUrl, apis[api], hasKey ? "has a key" : "no key"].filter(Boolean).join(" · ")}
                      </p>
                      {headers && <p className="text-xs text-dim">Headers: {headers.join(", ")}</p>}
                    </div>
                    {admin && source === "settings" && (
                      <div className="flex gap-1">
                        <Button look="quiet" small onClick={() => remove(provider)}>
                          Remove
                        </Button>
                        <Button small onClick={() => setDialog({ provider })}>
                          Change
                        </Button>
                      </div>
                    )}
                  </div>
                  {problem && <Problem quiet message={messageOf(problem)} />}
                </li>
              );
            })}
          </ul>
        )}
      </Part>
      {models.value && Boolean(providers?.length || models.value.models.length) && <ModelList {...models.value} />}
      {models.loading && !error && providers && <Busy>Asking the providers for their models…</Busy>}
      {dialog && (
        <ProviderDialog
          provider={dialog.provider}
          taken={providers?.flatMap(({ name, source }) => (source === "environment" ? [] : name)) ?? []}
          keyed={providers?.flatMap(({ name, source }) => (source === "environment" ? name : [])) ?? []}
          onClose={() => setDialog(undefined)}
        />
      )}
    </>
  );
}
