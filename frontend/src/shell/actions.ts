import { holdsOf, mayResume, resumeAll } from "../attention/holds";
import { finishActions } from "../changes/actions";
import { historyActions } from "../history/actions";
import { accessTo } from "../hub/access";
import { useOverview } from "../hub/hubs";
import { type Listed, type Overview, workplaces } from "../hub/overview";
import { allows } from "../hub/roles";
import { continueAll, dismissEvery, interruptedOf, mayMark } from "../inbox/Reviews";
import { libraryPages, reloadActions } from "../library/actions";
import { askToRemove } from "../machines/Connect";
import { ownMachineActions } from "../machines/own";
import { native } from "../native";
import { mayPlan, modesFor } from "../session/modes";
import { placingActions } from "../sidebar/actions";
import { focusFilter, stepSession, stepToNeed } from "../sidebar/stepping";
import { groupBy, useView } from "../sidebar/view";
import { isRun, teamPlaces } from "../teams/membership";
import { toggleTerminal } from "../terminal/dock";
import { alt, modifier } from "../ui/keys";
import { complain, toast } from "../ui/toasts";
import type { Action } from "./action";
import { splitOrExplain } from "./chords";
import { go, show, showPalette, togglePanel } from "./navigation";
import { beside, closeOther, hasRoomForTwo, usePanes } from "./panes";

/** What this device may do from anywhere. */
export function generalActions(overview: Overview) {
  const actions: Action[] = [];
  const places = workplaces(overview);
  if (places.length > 0)
    actions.push(
      { name: "New session", key: "N", run: () => show({ kind: "new" }) },
      { name: "Import a session", also: "json file", run: () => show({ kind: "import" }) },
    );
  if (teamPlaces(overview).length > 0)
    actions.push({ name: "New team run", also: "workflow mix roster gates", run: () => show({ kind: "team" }) });
  actions.push(
    { name: "Go to the inbox", key: "I", run: () => go({ page: "inbox" }) },
    { name: "Go to rules", also: "policy allow deny permissions claude", run: () => go({ page: "rules" }) },
    { name: "Go to history", also: "audit decisions csv", run: () => go({ page: "history" }) },
    { name: "Go to settings", also: "preferences config.yaml defaults sandbox", run: () => go({ page: "settings" }) },
    { name: "Go to notifications", also: "push webhook ntfy slack mute", run: () => go({ page: "notifications" }) },
    { name: "Go to agents", also: "manage install login", run: () => go({ page: "agents" }) },
    { name: "Go to models", also: "providers api key default", run: () => go({ page: "models" }) },
    {
      name: "Go to machines",
      also: "manage devices phone hubs revoke forget leave",
      run: () => go({ page: "machines" }),
    },
    ...libraryPages,
    { name: "Go to worktrees", also: "git branches remove", run: () => go({ page: "worktrees" }) },
    { name: "Go to schedules", also: "cron nightly timer", run: () => go({ page: "schedules" }) },
    { name: "Go to limits", also: "budget cost loop max agents", run: () => go({ page: "limits" }) },
    { name: "Go to the trash", also: "deleted restore", run: () => go({ page: "trash" }) },
    { name: "Keyboard shortcuts", key: "?", run: () => show({ kind: "help" }) },
  );
  if (overview.sessions.size > 0) actions.push(...listActions());
  const { reviews } = overview;
  const interrupted = interruptedOf(reviews);
  if (reviews.some(mayMark)) actions.push({ name: "Mark all read", also: "review", run: dismissEvery });
  if (interrupted.length > 0)
    actions.push({ name: "Continue the interrupted turns", run: () => continueAll(interrupted) });
  for (const { place, agent } of holdsOf(overview)) {
    if (place.reachable && mayResume(place))
      actions.push({
        name: `Resume all of ${agent} on ${place.label}`,
        also: "limit login held",
        run: () => resumeAll({ place, agent }),
      });
  }
  return actions;
}

function listActions(): Action[] {
  const grouping = useView.getState().grouping === "project" ? "machine" : "project";
  return [
    { name: "Next session that needs me", key: `${modifier} G`, run: stepToNeed },
    { name: "Next session", key: `${alt} ↓`, run: () => stepSession(1) },
    { name: "Previous session", key: `${alt} ↑`, run: () => stepSession(-1) },
    // The palette has to give the focus up first.
    { name: "Filter the sessions", key: `${modifier} E`, run: () => setTimeout(focusFilter) },
    { name: `Group the sessions by ${grouping}`, also: "sidebar", run: () => groupBy(grouping) },
  ];
}

function paneActions(): Action[] {
  const key = `${modifier} \\`;
  if (beside())
    return [
      { name: "Go to the session beside", key, run: splitOrExplain },
      { name: "Close the session beside", also: "unsplit", key: `${modifier} Shift \\`, run: closeOther },
    ];
  if (!hasRoomForTwo() || !usePanes.getState().previousId) return [];
  return [{ name: "Open the last session beside this", also: "split side by side", key, run: splitOrExplain }];
}

export function machineActions(overview: Overview) {
  const places = workplaces(overview);
  const actions: Action[] = (places.length > 1 ? places : [])
    .filter(({ reachable }) => reachable)
    .map(({ label, machine }) => ({
      name: `New session on ${label}`,
      run: () => show({ kind: "new", machineId: machine.id }),
    }));
  if (native()) actions.push({ name: "Connect to a hub", also: "link", run: () => show({ kind: "connect" }) });
  for (const { hub, state } of overview.hubs) {
    const { title } = hub;
    if (state.link.state === "open" && allows(state.role, "admin")) {
      actions.push(
        { name: `Invite a machine or device to ${title}`, also: "phone", run: () => show({ kind: "invite", hub }) },
        { name: `Change where ${title} listens`, also: "listening", run: () => show({ kind: "listen", hub }) },
      );
      if (state.machines.some(({ local }) => local))
        actions.push(
          { name: `Join ${title} to a hub`, run: () => show({ kind: "join", hub }) },
          ...ownMachineActions(hub),
        );
    }
    if (hub.saved) {
      actions.push(
        { name: `Go to the machines of ${title}`, run: () => go({ page: "machines", id: hub.name }) },
        { name: `Remove the hub ${title}`, also: "disconnect", run: () => askToRemove(hub) },
      );
    }
  }
  return [...actions, ...reloadActions(overview)];
}

/** Runs what was chosen in the window's menu, which names actions as the palette does. */
export function runNamed(wanted: string) {
  if (wanted === "Search") return showPalette();
  const overview = useOverview.getState();
  const action = [...generalActions(overview), ...machineActions(overview)].find(({ name }) => name === wanted);
  if (action) Promise.resolve(action.run()).catch(complain);
  else toast(`“${wanted}” needs a machine that is connected and that this device may operate.`);
}

export function sessionActions({ session, place }: Listed) {
  const { hub, role, reachable } = place;
  const { id: sessionId, status } = session;
  const agent = hub.store.getState().catalogs[session.machineId]?.agents.find(({ name }) => name === session.agent);
  const unlessRun = (action: Action) => (isRun(session) ? [] : [action]);
  const panels: Action[] = [
    ...unlessRun({ name: "Show or hide changes", also: "diff git review", run: () => togglePanel("changes") }),
    { name: "Show or hide details", also: "budget cost", run: () => togglePanel("details") },
    ...unlessRun({ name: "Show or hide the tree", also: "branches", run: () => togglePanel("tree") }),
    { name: "Show its decisions", also: "audit history", run: () => go({ page: "history", id: sessionId }) },
    ...paneActions(),
  ];
  if (session.pullRequest)
    panels.push({
      name: "Show or hide the pull request",
      also: "github pr checks comments",
      run: () => togglePanel("pull"),
    });
  if (agent?.capabilities.context) panels.push({ name: "Show or hide the context", run: () => togglePanel("context") });
  const history = historyActions(session, place);
  if (!allows(role, "operator") || !reachable) return [...panels, ...history];
  panels.push(...unlessRun({ name: "Show or hide files", also: "browse read open", run: () => togglePanel("files") }));
  const actions: Action[] = [];
  if (status === "working" || status === "waiting")
    actions.push({
      name: isRun(session) ? "Stop the run" : "Stop the turn",
      key: `${modifier} .`,
      run: () => hub.call("turn/cancel", { sessionId }),
    });
  else if (agent?.capabilities.context)
    actions.push({
      name: "Compact the context",
      also: "summarise",
      run: () => hub.call("session/compact", { sessionId }),
    });
  actions.push({ name: "Rename session", run: () => show({ kind: "rename", hub, sessionId }) }, ...panels, ...history);
  if (status !== "closed") actions.push({ name: "Close session", run: () => hub.call("session/close", { sessionId }) });
  actions.push(...placingActions([{ session, place }]));
  if (isRun(session)) return actions;
  if (!session.pullRequest)
    actions.push({ name: "Watch a pull request…", also: "github pr checks", run: () => togglePanel("pull") });
  const access = accessTo(hub, session);
  if (access.terminals)
    actions.push({ name: "Show or hide the terminal", also: "shell", run: () => toggleTerminal(sessionId) });
  if (access.byHand && status !== "working" && status !== "waiting") actions.push(...finishActions(hub, session));
  for (const { id: mode, name, disabled } of modesFor(mayPlan(agent), access)) {
    if (mode !== session.mode && !disabled)
      actions.push({ name: `Switch to ${name} mode`, run: () => hub.call("session/update", { sessionId, mode }) });
  }
  return actions;
}
