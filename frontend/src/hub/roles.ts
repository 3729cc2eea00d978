import type { Machine, Role } from "../protocol.gen";

const order: (Role | undefined)[] = ["viewer", "operator", "admin"];

export const rankOf = (role?: Role) => order.indexOf(role);

export const allows = (role: Role | undefined, needed: Role) => rankOf(role) >= rankOf(needed);

/**
 * A role on a hub, lowered to what a machine grants that hub. What only an admin does there concerns the whole
 * machine, so a profile or a list of folders leaves none of it.
 */
export function roleOn(role?: Role, machine?: Machine) {
  const granted = machine?.maxRole && allows(role, machine.maxRole) ? machine.maxRole : role;
  return (machine?.profile || machine?.allowDirs) && granted === "admin" ? "operator" : granted;
}

/** The profiles that restrict a device on a machine: its own, and that with which the machine restricts the hub. */
export function profilesOn(own: string[] = [], machine?: Machine) {
  return machine?.profile && !own.includes(machine.profile) ? [...own, machine.profile] : own;
}
