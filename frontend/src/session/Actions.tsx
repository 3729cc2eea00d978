import {
  Ellipsis,
  FileDiff,
  FolderOpen,
  FoldVertical,
  GitFork,
  GitPullRequest,
  Layers,
  PanelRight,
  Pencil,
  Power,
  Square,
  SquareTerminal,
} from "lucide-react";
import { finishActions } from "../changes/actions";
import { historyActions } from "../history/actions";
import { useAgent, useHub, useOnline, useReachable } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { useAccess } from "../profiles/useAccess";
import type { Session, Transcript } from "../protocol.gen";
import { PullButton } from "../pulls/Marks";
import { show, togglePanel, useNavigation } from "../shell/navigation";
import { usePanes } from "../shell/panes";
import { placingActions } from "../sidebar/actions";
import { isRun } from "../teams/membership";
import { toggleTerminal, useHasTerminals, useTerminalShown } from "../terminal/dock";
import { Button, IconButton } from "../ui/Button";
import { contextShare, cost } from "../ui/format";
import { Menu, MenuItem } from "../ui/Menu";
import { useHasFocus } from "../ui/pane";
import { complain } from "../ui/toasts";

/** In one column these are in the menu, which leaves room for the title. */
const panels = [
  { id: "tree", name: "Tree", icon: GitFork },
  { id: "context", name: "Context", icon: Layers },
  { id: "details", name: "Details", icon: PanelRight },
] as const;

/** The open panel, if this session has such a one. */
export function usePanel(session: Session) {
  const hasContext = useAgent(session.agent)?.capabilities.context;
  const open = useNavigation(({ panel }) => panel);
  const beside = usePanes(({ other }) => other?.panel);
  const panel = useHasFocus() ? open : beside;
  return (panel === "context" && !hasContext) || (isRun(session) && panel !== "details") ? undefined : panel;
}

/** The right end of a session's title bar. */
export function Actions({ transcript: { session, turns, usage, agent, team } }: { transcript: Transcript }) {
  const hub = useHub();
  const reachable = useReachable();
  const operator = useAccess(session.profiles).drive;
  const panel = usePanel(session);
  const hasContext = useAgent(session.agent)?.capabilities.context;
  const compacts = hasContext || agent.commands?.some(({ name }) => name === "compact" || name === "compress");
  const sessionId = session.id;
  const running = turns.find(({ status }) => status === "running");
  const changeable = operator && reachable && !session.trashedAt;
  const history = historyActions(session, {
    hub,
    role: operator ? "operator" : "viewer",
    connected: useOnline(),
    reachable,
  });
  const listed = useOverview(({ sessions }) => sessions.get(sessionId));
  const hasTerminals = useHasTerminals(session);
  const docked = useTerminalShown(sessionId);
  const share = contextShare(usage);
  const has = { tree: !isRun(session), context: hasContext, details: true };
  // A workflow's members share one checkout. Those of a mix have one each, and pages to finish it from.
  const isWorkflow = team?.manifest.workflowId && !team.imported;
  const finishing = changeable && isWorkflow && session.checkout ? finishActions(hub, session) : [];
  const lesserPanels = panels.filter(({ id }) => has[id]);
  return (
    <div className="flex shrink-0 items-center gap-1">
      <span
        className={`mr-2 text-xs text-dim in-data-pane:hidden max-md:hidden ${panel === "changes" || panel === "files" ? "hidden" : ""}`}
      >
        {[share && `Context ${share}`, cost(usage)].filter(Boolean).join(" · ")}
      </span>
      {running && operator && (
        <Button
          small
          className="mr-1"
          disabled={!reachable || running.cancelRequested}
          onClick={() => hub.call("turn/cancel", { sessionId, turnId: running.id }).catch(complain)}
        >
          <Square className="size-2.5 fill-current" /> <span className="max-md:sr-only">Stop</span>
        </Button>
      )}
      <Menu trigger={<IconButton icon={Ellipsis} label="Session actions" />}>
        <div className="md:hidden">
          {lesserPanels.map(({ id, name, icon: Icon }) => (
            <MenuItem key={id} onSelect={() => togglePanel(id)}>
              <Icon /> {name}
            </MenuItem>
          ))}
        </div>
        {changeable && (
          <MenuItem onSelect={() => show({ kind: "rename", hub, sessionId })}>
            <Pencil /> Rename…
          </MenuItem>
        )}
        {changeable && compacts && !running && (
          <MenuItem onSelect={() => hub.call("session/compact", { sessionId }).catch(complain)}>
            <FoldVertical /> Compact the context
          </MenuItem>
        )}
        {changeable && session.status !== "closed" && (
          <MenuItem onSelect={() => hub.call("session/close", { sessionId }).catch(complain)}>
            <Power /> Close session
          </MenuItem>
        )}
        {changeable && !isRun(session) && (
          <MenuItem onSelect={() => useNavigation.setState({ panel: "files" })}>
            <FolderOpen /> Browse the files
          </MenuItem>
        )}
        {hasTerminals && (
          <MenuItem onSelect={() => toggleTerminal(sessionId)}>
            <SquareTerminal /> {docked ? "Hide" : "Show"} the terminal
          </MenuItem>
        )}
        {changeable && !session.pullRequest && !isRun(session) && (
          <MenuItem onSelect={() => useNavigation.setState({ panel: "pull" })}>
            <GitPullRequest /> Watch a pull request…
          </MenuItem>
        )}
        {[...finishing, ...placingActions(listed ? [listed] : []), ...history].map(({ name, icon: Icon, run }) => (
          <MenuItem key={name} onSelect={() => Promise.resolve(run()).catch(complain)}>
            {Icon && <Icon />} {name}
          </MenuItem>
        ))}
      </Menu>
      {!isRun(session) && (
        <>
          <PullButton session={session} open={panel === "pull"} brief={Boolean(panel)} />
          <IconButton
            icon={FileDiff}
            label="Changes"
            aria-pressed={panel === "changes"}
            onClick={() => togglePanel("changes")}
          />
          {operator && (
            <IconButton
              icon={FolderOpen}
              label="Files"
              aria-pressed={panel === "files"}
              className="in-data-pane:hidden max-md:hidden"
              onClick={() => togglePanel("files")}
            />
          )}
          {hasTerminals && (
            <IconButton
              icon={SquareTerminal}
              label="Terminal"
              aria-pressed={docked}
              className="in-data-pane:hidden max-md:hidden"
              onClick={() => toggleTerminal(sessionId)}
            />
          )}
        </>
      )}
      {lesserPanels.map(({ id, name, icon }) => (
        <IconButton
          key={id}
          icon={icon}
          label={name}
          aria-pressed={panel === id}
          className="max-md:hidden"
          onClick={() => togglePanel(id)}
        />
      ))}
    </div>
  );
}
