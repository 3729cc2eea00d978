import { useEffect } from "react";
import { Attention } from "../attention/Attention";
import { Through } from "../hub/context";
import { besideOwnHub } from "../hub/endpoint";
import { useOverview } from "../hub/hubs";
import { workplaces } from "../hub/overview";
import { InboxPage } from "../inbox/InboxPage";
import { isTab } from "../library/tabs";
import { Connect } from "../machines/Connect";
import { Invite } from "../machines/Invite";
import { Join } from "../machines/Join";
import { Listen } from "../machines/Listen";
import { native } from "../native";
import { NewSession } from "../newsession/NewSession";
import { AccessReads } from "../profiles/AccessReads";
import { Panes } from "../session/Panes";
import { ConfigFaults } from "../settings/ConfigFaults";
import { isSection } from "../settings/sections";
import { Sidebar } from "../sidebar/Sidebar";
import { modifier, useKeys } from "../ui/keys";
import { later } from "../ui/later";
import { Toasts } from "../ui/toasts";
import { hold, leavingWait } from "../ui/typing";
import { runNamed } from "./actions";
import { Boundary } from "./Boundary";
import { Confirm } from "./Confirm";
import { onChord } from "./chords";
import { Gate, Outages } from "./Gate";
import { Help } from "./Help";
import { go, href, type Route, show, useNavigation } from "./navigation";
import { Palette } from "./Palette";
import { RenameMachine, RenameSession } from "./Rename";
import { Upgrade } from "./Upgrade";

const Dialogs = later(async () => (await import("../history/Dialogs")).Dialogs);
const LibraryPage = later(async () => (await import("../library/LibraryPage")).LibraryPage);
const NewRun = later(async () => (await import("../teams/NewRun")).NewRun);
const Import = later(async () => (await import("../history/Import")).Import);
const WorktreesPage = later(async () => (await import("../worktrees/WorktreesPage")).WorktreesPage);
const SchedulesPage = later(async () => (await import("../schedules/SchedulesPage")).SchedulesPage);
const TrashPage = later(async () => (await import("../history/TrashPage")).TrashPage);
const AlwaysAllow = later(async () => (await import("../rules/AlwaysAllow")).AlwaysAllow);
const RulesPage = later(async () => (await import("../rules/RulesPage")).RulesPage);
const HistoryPage = later(async () => (await import("../audit/HistoryPage")).HistoryPage);
const SettingsPage = later(async () => (await import("../settings/SettingsPage")).SettingsPage);
const AgentsPage = later(async () => (await import("../agents/AgentsPage")).AgentsPage);

export function App() {
  const own = useOverview(({ hubs }) => hubs[0]?.hub);
  const ready = useOverview(({ hubs }) => hubs.some(({ state }) => state.loaded));
  const overlay = useNavigation((state) => state.overlay);
  const composing = useNavigation(({ route }) => route.page === "session");
  if (!own) return null;
  return (
    <Through hub={own}>
      {ready ? <Shell /> : <Gate />}
      {overlay?.kind === "connect" && <Connect />}
      {overlay?.kind === "confirm" && (ready || native()) && <Confirm {...overlay.question} />}
      <AccessReads />
      <Attention />
      <Toasts high={composing && !overlay} />
    </Through>
  );
}

function Shell() {
  const { route, overlay, palette } = useNavigation();
  const canStart = useOverview((overview) => workplaces(overview).length > 0);
  const firstRun = useOverview(
    ({ hubs, places, sessions }) =>
      besideOwnHub() &&
      hubs.length === 1 &&
      places.length === 1 &&
      places[0]?.here &&
      sessions.size === 0 &&
      !hubs[0]?.state.hasOlder,
  );

  useKeys({
    n: canStart ? () => hold({ subject: "new", run: () => show({ kind: "new" }) }, leavingWait) : undefined,
    i: () => go({ page: "inbox" }),
    "?": () => show({ kind: "help" }),
  });
  useEffect(() => window.runtime?.EventsOn("menu:chosen", runNamed), []);
  useEffect(() => {
    addEventListener("keydown", onChord);
    return () => removeEventListener("keydown", onChord);
  }, []);
  useEffect(() => {
    addEventListener("keydown", onWindowKey);
    return () => removeEventListener("keydown", onWindowKey);
  }, []);

  return (
    <div className="flex h-full">
      <Sidebar />
      <main className="flex min-w-0 flex-1 flex-col">
        <Outages />
        <Upgrade />
        <ConfigFaults />
        <Boundary key={pageKey(route)}>
          {route.page === "session" ? (
            <Panes id={route.id} />
          ) : isTab(route.page) ? (
            <LibraryPage tab={route.page} machineId={route.id} />
          ) : isSection(route.page) ? (
            <SettingsPage section={route.page} id={route.id} firstRun={firstRun} />
          ) : route.page === "worktrees" ? (
            <WorktreesPage />
          ) : route.page === "schedules" ? (
            <SchedulesPage />
          ) : route.page === "trash" ? (
            <TrashPage />
          ) : route.page === "rules" ? (
            <RulesPage machineId={route.id} />
          ) : route.page === "history" ? (
            <HistoryPage sessionId={route.id} />
          ) : firstRun ? (
            <AgentsPage firstRun />
          ) : (
            <InboxPage />
          )}
        </Boundary>
      </main>
      {overlay?.kind === "help" && <Help />}
      {overlay?.kind === "new" && <NewSession machineId={overlay.machineId} agent={overlay.agent} />}
      {overlay?.kind === "team" && <NewRun />}
      {overlay?.kind === "import" && <Import machineId={overlay.machineId} />}
      {overlay?.kind === "allow" && (
        <Through hub={overlay.hub} machineId={overlay.machineId}>
          <AlwaysAllow interaction={overlay.interaction} />
        </Through>
      )}
      {overlay && "hub" in overlay && (
        <Through hub={overlay.hub} machineId={"session" in overlay ? overlay.session.machineId : undefined}>
          {"session" in overlay && <Dialogs {...overlay} />}
          {overlay.kind === "rename" && <RenameSession sessionId={overlay.sessionId} />}
          {overlay.kind === "renameMachine" && <RenameMachine />}
          {overlay.kind === "invite" && <Invite />}
          {overlay.kind === "listen" && <Listen />}
          {overlay.kind === "join" && <Join />}
        </Through>
      )}
      {palette && <Palette />}
    </div>
  );
}

/** The library and the settings stay as their tabs change, and so keep the focus. So do two sessions as it passes between them. */
function pageKey(route: Route) {
  if (isTab(route.page)) return "library";
  if (isSection(route.page)) return "settings";
  return route.page === "session" ? "session" : href(route);
}

/** The desktop window's keys that a terminal needs too. A Mac's menu has them, under ⌘. */
function onWindowKey(event: KeyboardEvent) {
  if (!window.runtime || modifier === "⌘" || !event.ctrlKey || event.shiftKey || event.altKey) return;
  if (event.key.toLowerCase() === "n") runNamed("New session");
  if (event.key.toLowerCase() === "w") window.runtime.Quit();
}
