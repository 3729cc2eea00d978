import { create } from "zustand";
import type { Hub } from "../hub/hub";
import { isTab, type Tab } from "../library/tabs";
import type { Entry, Interaction, Session } from "../protocol.gen";
import { isSection, type Section } from "../settings/sections";
import { recall, remember } from "../storage";
import type { Spot } from "../transcript/feed";

/** The id is a machine's. */
export type MachineRoute = { page: Tab | Exclude<Section, "machines"> | "rules"; id?: string };

export type Route =
  | MachineRoute
  | { page: "inbox" | "trash" | "worktrees" | "schedules"; id?: undefined }
  | { page: "session"; id: string }
  /** The id is a saved hub's name. */
  | { page: "machines"; id?: string }
  /** The id is a session's. */
  | { page: "history"; id?: string };

export interface Question {
  title: string;
  consequence: string;
  /** What the button that goes ahead says. */
  action: string;
  /** Set if nothing is lost by it. */
  harmless?: boolean;
  run(): Promise<unknown>;
}

/** As much of an entry as the tree knows. */
export type Target = Pick<Entry, "id" | "kind" | "label">;

/** A dialog about a session's history or files. */
export type HistoryDialog = { session: Session } & (
  | { kind: "ask" | "export" | "remember" | "capture" }
  | { kind: "commit" | "pullRequest" | "merge" | "undoRewind" }
  | { kind: "kept"; kept: string[] }
  | { kind: "handOff"; entry?: Target; worktree?: boolean }
  | { kind: "goThere" | "label"; entry: Target }
  | { kind: "resend" | "retry"; entry: Entry }
);

export type Overlay =
  | (HistoryDialog & { hub: Hub })
  | { kind: "import"; machineId?: string }
  | { kind: "help" | "connect" | "team" }
  | { kind: "new"; machineId?: string; agent?: string }
  | { kind: "allow"; hub: Hub; machineId?: string; interaction: Interaction }
  | { kind: "rename"; hub: Hub; sessionId: string }
  | { kind: "invite" | "listen" | "join" | "renameMachine"; hub: Hub }
  | { kind: "confirm"; question: Question };

export interface Navigation {
  route: Route;
  overlay?: Overlay;
  /** It lies over any dialog, which keeps what was typed there. */
  palette?: boolean;
  /** In one column: whether the sidebar is showing over the page. */
  sidebar: boolean;
  /** What shows beside a session. */
  panel?: "changes" | "details" | "context" | "tree" | "pull" | "files";
  /** What the Files panel shows. Without it, that is the workspace. */
  file?: { sessionId: string; path: string; line?: number };
  /** What a session's page is to show once it has loaded. */
  wanted?: Spot & { sessionId: string };
  /** Set while the find bar shows, anew each time that it is asked for. */
  finding?: object;
}

export const useNavigation = create<Navigation>(() => ({ route: { page: "inbox" }, sidebar: false }));

export const href = ({ page, id }: Route) => (id ? `#/${page}/${id}` : `#/${page}`);

export function go(route: Route) {
  location.hash = href(route);
  useNavigation.setState({ route, sidebar: false, overlay: undefined, palette: false });
}

export const show = (overlay: Overlay) => useNavigation.setState({ overlay, sidebar: false, palette: false });
export const showPalette = (palette = true) => useNavigation.setState({ palette, sidebar: false });
export const ask = (question: Question) => show({ kind: "confirm", question });
export const dismiss = () => useNavigation.setState({ overlay: undefined });
export const hideSidebar = () => useNavigation.setState({ sidebar: false });
export const find = () => useNavigation.setState({ finding: {} });
export const togglePanel = (wanted: Navigation["panel"]) =>
  useNavigation.setState(({ panel }) => ({ panel: panel === wanted ? undefined : wanted }));

function routeOf(page: string, id?: string): Route {
  if (isTab(page) || isSection(page)) return { page, id };
  switch (page) {
    case "session":
      return id ? { page, id } : { page: "inbox" };
    case "history":
    case "rules":
      return { page, id };
    case "schedules":
    case "trash":
    case "worktrees":
      return { page };
    default:
      return { page: "inbox" };
  }
}

/** Follows the address bar, starting where the last visit ended unless it names a page. */
export function followLocation() {
  if (!location.hash.startsWith("#/")) history.replaceState(null, "", recall<string>("route") ?? "#/inbox");
  const read = () => {
    const [, page, id] = location.hash.split("/");
    if (!page) return;
    const route = routeOf(page, id);
    remember("route", href(route));
    // A dialog about one session must not stay over another's page.
    const isLeft = (was: Navigation) => href(was.route) !== href(route) && was.overlay && "session" in was.overlay;
    useNavigation.setState((was) => ({ route, sidebar: false, overlay: isLeft(was) ? undefined : was.overlay }));
  };
  read();
  addEventListener("hashchange", read);
}
