import { useHub, useMachine, useReachable } from "../hub/context";
import { addressOf } from "../hub/hub";
import { refresh } from "../hub/queries";
import { useCall } from "../hub/useCall";

/** The machine's settings. One that shows this hub only some folders keeps them to itself. */
export function useConfig(every?: number) {
  const at = useMachine();
  const enabled = useReachable() && !at?.allowDirs;
  return useCall("config/get", { machine: addressOf(at) }, { enabled, every });
}

/** One setting, and what this device may do with it. A machine of an older version may not have it. */
export function useSetting(key: string) {
  const config = useConfig().value;
  const setting = config?.settings.find((setting) => setting.key === key);
  // A file with a fault no longer says what is shown.
  return setting && { ...setting, change: config?.problem ? "never" : setting.change };
}

/** Returns what saves a value in place of the one that was shown, or removes the key if it is given none. */
export function useSave() {
  const hub = useHub();
  const machine = addressOf(useMachine());
  return (key: string, value: unknown, was: unknown) =>
    hub
      .call("config/set", { machine, key, value, was: was ?? null })
      .finally(() => refresh([[hub.key], "config/get", { machine }]));
}

/** Reads a switch, for which YAML has several words. */
export const isOn = (value: unknown) => /^(true|y|yes|on)$/i.test(String(value));
