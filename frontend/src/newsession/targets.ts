import { type Listed, type Overview, workplaces } from "../hub/overview";
import type { Mode } from "../protocol.gen";
import { useNavigation } from "../shell/navigation";
import { recall, remember } from "../storage";
import { tilde } from "../ui/format";
import { originOf } from "../worktrees/origin";

/** Where a session is to start. */
export interface Target {
  machineId: string;
  /** As a person would type it. */
  folder: string;
  /** Set while the folder is being typed, and not picked from the known ones. */
  typed?: boolean;
}

export const keyOf = ({ machineId, folder }: Target) => `${machineId}.${folder.trim().replace(/(?<=.)[/\\]+$/, "")}`;

const targetOf = ({ session, place }: Listed): Target => ({
  machineId: session.machineId,
  folder: tilde(originOf(session), place.machine.homeDir),
});

/** The folders that have had a session, on the machines where this device may start one. The latest is first. */
export function knownTargets(overview: Overview) {
  const usable = new Set(workplaces(overview).map(({ machine }) => machine.id));
  const all = [...overview.sessions.values()].filter(({ session }) => usable.has(session.machineId) && !session.member);
  return [...new Map(all.map(targetOf).map((target) => [keyOf(target), target])).values()];
}

export const targetOn = (machineId: string, known: Target[]): Target =>
  known.find((target) => target.machineId === machineId) ?? { machineId, folder: "", typed: true };

/** That of the open session, or else of the latest, if its machine can be reached. */
export function firstTarget(overview: Overview, known: Target[], machineId?: string): Target {
  const { route } = useNavigation.getState();
  const open = route.page === "session" ? overview.sessions.get(route.id) : undefined;
  const reachable = workplaces(overview).flatMap(({ reachable, machine }) => (reachable ? machine.id : []));
  const allowed = machineId ? [machineId] : reachable;
  const candidates = open && !open.session.member ? [targetOf(open), ...known] : known;
  return candidates.find((target) => allowed.includes(target.machineId)) ?? targetOn(allowed[0] ?? "", known);
}

/** What was last chosen for a folder. What was left at the machine's default is absent, and follows that. */
export interface Habits {
  agent?: string;
  mode?: Mode;
}

export const habitsOf = (target: Target) => recall<Habits>(`habits.${keyOf(target)}`) ?? {};

export const keepHabits = (target: Target, habits: Habits) => remember(`habits.${keyOf(target)}`, habits);
