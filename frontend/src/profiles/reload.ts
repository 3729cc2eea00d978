import { addressOf, type Hub } from "../hub/hub";
import type { Machine } from "../protocol.gen";

/** Has a machine read its config.yaml again, and says how that went. */
export async function reloadConfig(hub: Hub, machine?: Machine) {
  const { needsRestart } = await hub.call("config/reload", { machine: addressOf(machine) });
  if (machine) await Promise.all([hub.refreshProfiles(machine.id), hub.refreshAgents(machine.id)]);
  const rest = needsRestart.length > 0 ? ` Restart the daemon to apply ${needsRestart.join(", ")}.` : "";
  return `Reloaded. Live sessions follow it from their next turn.${rest}`;
}
