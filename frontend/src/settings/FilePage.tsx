import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { refresh } from "../hub/queries";
import { useCall } from "../hub/useCall";
import type { FileText } from "../protocol.gen";
import { FileEditor } from "../ui/FileEditor";
import { tilde } from "../ui/format";
import { Blank } from "../ui/Part";
import { toast } from "../ui/toasts";
import { ConfigPage } from "./Configured";
import { useConfig } from "./useConfig";

export function FilePage({ machineId }: { machineId?: string }) {
  return (
    <ConfigPage title="config.yaml" route={{ page: "config", id: machineId }}>
      <Text />
    </ConfigPage>
  );
}

function Text() {
  const hub = useHub();
  const at = useMachine();
  const machine = addressOf(at);
  const config = useConfig().value;
  const file = useCall("config/read", { machine }, { enabled: Boolean(config?.mayWrite) });
  if (!config?.mayWrite)
    return (
      <Blank>The file may hold secrets, so only an admin on the machine itself can open it, and no hub can.</Blank>
    );
  async function save(edit: FileText) {
    await hub.call("config/write", { machine, ...edit });
    await refresh([[hub.key], "config/read", { machine }]);
    toast("Saved. Live sessions follow it from their next turn.");
  }
  return (
    <FileEditor
      label={tilde(config.file, at?.homeDir)}
      hint="This has every setting, certificates and providers’ prices too. A text with a fault is not saved."
      rows={24}
      slot={{ name: `config of ${at?.id}`, secret: true }}
      file={file}
      onSave={save}
    />
  );
}
