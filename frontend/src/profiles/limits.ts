import type { Machine, Mode, Profile, Session } from "../protocol.gen";

export type Profiles = Record<string, Profile | undefined>;

const tightestFirst: Mode[] = ["plan", "ask", "auto", "yolo"];

export const permits = ({ maxMode = "yolo" }: Profile, mode: Mode) =>
  tightestFirst.indexOf(mode) <= tightestFirst.indexOf(maxMode);

/** A mode, or the profile's loosest if that is tighter. */
export const cap = (profile: Profile, mode: Mode) => (permits(profile, mode) ? mode : (profile.maxMode ?? mode));

export const limitsTools = ({ allowedTools, disabledTools }: Profile) => Boolean(allowedTools || disabledTools?.length);

export const hasTool = ({ allowedTools, disabledTools }: Profile, name: string) =>
  (allowedTools?.includes(name) ?? true) && !disabledTools?.includes(name);

const switches = ["attachments", "pluginCommands", "memory"] as const;

/** What all the named profiles allow, as `profile.Set.Combine` has it. It decides only what is offered: the machine enforces. */
export function limitsOf(defined: Profiles = {}, names: string[] = []) {
  const all: Profile = {};
  for (const name of names) {
    const next = defined[name] ?? {};
    all.allowedTools = all.allowedTools?.filter((tool) => hasTool(next, tool)) ?? next.allowedTools;
    all.disabledTools = [...(all.disabledTools ?? []), ...(next.disabledTools ?? [])];
    all.maxMode = cap(all, next.maxMode ?? "yolo");
    for (const key of switches) if (next[key] === false) all[key] = false;
    all.workspace ??= next.workspace;
    all.context = [all.context, next.context].filter(Boolean).join("\n\n");
  }
  return all;
}

/** The profiles that restrict a device on a machine: its own, and that with which the machine restricts the hub. */
export const profilesOn = (own: string[] = [], machine?: Machine) => [
  ...new Set([...own, ...(machine?.profile ? [machine.profile] : [])]),
];

/** Whether a session is at least as restricted as a device under some profiles, as `profile.Within` has it. */
export function mayDrive(under: string[], { profiles = [] }: Pick<Session, "profiles">, defined: Profiles = {}) {
  const held = limitsOf(defined, profiles);
  return under.every((name) => {
    const own = defined[name];
    if (profiles.includes(name) || !own) return profiles.includes(name);
    const named = [...(held.allowedTools ?? []), ...(own.disabledTools ?? [])];
    return (
      (!own.allowedTools || held.allowedTools) &&
      named.every((tool) => hasTool(own, tool) || !hasTool(held, tool)) &&
      permits(own, held.maxMode ?? "yolo") &&
      switches.every((key) => own[key] !== false || held[key] === false) &&
      // Only the machine can tell whether two spellings are one folder.
      (!own.workspace || held.workspace) &&
      (held.context ?? "").includes(own.context?.trim() ?? "")
    );
  });
}
