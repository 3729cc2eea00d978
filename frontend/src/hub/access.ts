import type { Access, Machine, Mode, Session } from "../protocol.gen";
import { accessKey, type Hub, type HubState } from "./hub";
import { allows, profilesOn, roleOn } from "./roles";

const nothing: Access = {
  modes: [],
  builtinOnly: false,
  memory: false,
  drive: false,
  byHand: false,
  terminals: false,
  images: false,
  teach: false,
  configure: false,
};
const operatorOnly: Access = { ...nothing, drive: true, teach: true };
const openToViewer: Access = {
  ...nothing,
  limits: {},
  modes: ["plan", "ask", "auto", "sandbox", "yolo"],
  memory: true,
};
const openToOperator: Access = {
  ...openToViewer,
  drive: true,
  byHand: true,
  terminals: true,
  images: true,
  teach: true,
};

/** The machine's last answer about some profiles, if it has given one. */
export function answerOf(state: HubState, machine?: Machine, profiles?: string[]) {
  return machine && state.access[accessKey(machine.id, profiles)];
}

/**
 * What this device may do on a machine, in sessions under some profiles. Until the machine has said, whatever a
 * profile could forbid is withheld. The result keeps its identity while it is unchanged, so a selector can return it.
 */
export function accessOf(state: HubState, machine?: Machine, profiles: string[] = []): Access {
  const answer = answerOf(state, machine, profiles);
  if (answer) return answer;
  if (profilesOn(state.under, machine).length > 0) return nothing;
  const operator = allows(roleOn(state.role, machine), "operator");
  if (profiles.length > 0) return operator ? operatorOnly : nothing;
  return operator ? openToOperator : openToViewer;
}

/** What this device may do in a session at this moment, through a hub. */
export function accessTo(hub: Hub, session: Session) {
  const state = hub.store.getState();
  const machine = state.machines.find(({ id }) => id === session.machineId);
  return accessOf(state, machine, session.profiles);
}

/** The mode that holds: the wanted one, or the loosest that is allowed if that is tighter. */
export function modeWithin({ modes }: Access, wanted: Mode) {
  return modes.includes(wanted) ? wanted : (modes.at(-1) ?? wanted);
}
