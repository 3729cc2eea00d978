import type { Listed } from "../hub/overview";
import { runOf } from "../teams/membership";
import { tilde } from "../ui/format";
import { originOf } from "../worktrees/origin";

/** One repository across its worktrees and machines, or a plain folder. */
export interface Project {
  id: string;
  /** Its last name, or as much of its path as tells it from the others. */
  name: string;
  path: string;
}

const partsOf = (path: string) => path.split(/[/\\]/).filter(Boolean);

const isWithin = (root: string, path: string) => partsOf(root).every((part, at) => partsOf(path)[at] === part);

/** The project of each session, by the session's id. */
export function projectsOf(sessions: Map<string, Listed>) {
  // A session that has not run since its repository got a remote is told by the newest that knows.
  const remotes = new Map<string, string>();
  const roots = new Map<string, Set<string>>();
  for (const { session } of sessions.values()) {
    const { root, remote } = session.checkout ?? {};
    if (!root) continue;
    roots.set(session.machineId, (roots.get(session.machineId) ?? new Set<string>()).add(root));
    const key = `${session.machineId} ${root}`;
    if (remote && !remotes.has(key)) remotes.set(key, remote);
  }
  function pathOf({ session, place }: Listed) {
    const origin = originOf(session);
    const around = () => [...(roots.get(session.machineId) ?? [])].filter((root) => isWithin(root, origin));
    const root = session.checkout?.root ?? around().sort().at(-1) ?? origin;
    const remote = remotes.get(`${session.machineId} ${root}`);
    if (remote) return { id: remote.toLowerCase(), path: remote };
    const path = tilde(root, place.machine.homeDir);
    return { id: path, path };
  }

  const projects = new Map<string, Project>();
  const bySession = new Map<string, Project>();
  for (const [sessionId, listed] of sessions) {
    const { id, path } = pathOf(sessions.get(runOf(listed.session) ?? "") ?? listed);
    const project = projects.get(id) ?? { id, path, name: path };
    projects.set(id, project);
    bySession.set(sessionId, project);
  }
  const paths = [...projects.values()].map(({ path }) => path);
  for (const project of projects.values()) project.name = shortest(project.path, paths);
  return bySession;
}

function shortest(path: string, all: string[]) {
  const ending = (one: string, count: number) => partsOf(one).slice(-count).join("/");
  for (let count = 1; count <= partsOf(path).length; count++) {
    const name = ending(path, count);
    if (all.every((other) => other === path || ending(other, count) !== name)) return name;
  }
  return path;
}
