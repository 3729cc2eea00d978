import { Command } from "cmdk";
import { Search } from "lucide-react";
import { useState } from "react";
import { loadOlder, useOverview } from "../hub/hubs";
import { hasOlder } from "../hub/overview";
import type { Hit } from "../protocol.gen";
import { HitLine } from "../search/HitLine";
import { useHits } from "../search/useHits";
import { fullName } from "../teams/membership";
import { Kbd } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { tilde } from "../ui/format";
import { Busy, conditionOf, StatusMark } from "../ui/Status";
import { complain } from "../ui/toasts";
import { originOf } from "../worktrees/origin";
import type { Action } from "./action";
import { generalActions, machineActions, sessionActions } from "./actions";
import { go, showPalette, useNavigation } from "./navigation";

const item = "row cursor-pointer py-2 hover:bg-transparent data-[selected=true]:bg-sel";

const hide = () => showPalette(false);

const fewHits = 20;
const mostHits = 200;

function openHit({ sessionId, entryId, matches }: Hit) {
  go({ page: "session", id: sessionId });
  useNavigation.setState({ wanted: { sessionId, entryId, matches }, panel: undefined });
}

export function Palette() {
  const overview = useOverview();
  const { sessions, places } = overview;
  const route = useNavigation((state) => state.route);
  const current = route.page === "session" ? sessions.get(route.id) : undefined;
  const [typed, setTyped] = useState("");
  const [limit, setLimit] = useState(fewHits);
  const { hits, more, total, problem, searching } = useHits(typed.trim(), limit, limit === mostHits);

  const words = typed.toLowerCase().split(/\s+/);
  /** Every word typed must occur. */
  const matches = (...texts: string[]) => words.every((word) => texts.join(" ").toLowerCase().includes(word));
  const [general, forSession, forMachines] = [
    generalActions(overview),
    current ? sessionActions(current) : [],
    machineActions(overview),
  ].map((actions) => actions.filter(({ name, also = "" }) => matches(name, also)));
  const named = [...sessions.values()].filter(({ session, place }) =>
    matches(fullName(session, overview), session.agent, tilde(originOf(session), place.machine.homeDir), place.label),
  );
  const nothing = [general, forSession, forMachines, named, hits].every((list) => !list?.length);
  const group = (heading: string, actions: Action[] = []) =>
    actions.length > 0 && <Command.Group heading={heading}>{actions.map(actionItem)}</Command.Group>;

  const actionItem = ({ name, key, run }: Action) => (
    <Command.Item
      key={name}
      value={name}
      className={`${item} justify-between`}
      onSelect={() => {
        hide();
        Promise.resolve(run()).catch(complain);
      }}
    >
      {name}
      {key && (
        <span aria-hidden className="flex text-dim">
          <Kbd>{key}</Kbd>
        </span>
      )}
    </Command.Item>
  );

  return (
    <Dialog title="Search" bare onClose={hide}>
      <Command label="Search messages, sessions and actions" shouldFilter={false} vimBindings={false} loop>
        <div className="flex items-center gap-2.5 border-b px-4">
          <Search className="text-dim" />
          <Command.Input
            value={typed}
            onValueChange={setTyped}
            placeholder="Search messages, sessions and actions"
            className="h-12 min-w-0 flex-1 text-sm outline-none"
          />
        </div>
        <Command.List
          hidden={nothing && !hasOlder(overview)}
          className="max-h-[55vh] scroll-py-2 overflow-y-auto p-1.5 **:[[cmdk-group-heading]]:px-2.5 **:[[cmdk-group-heading]]:pt-2 **:[[cmdk-group-heading]]:pb-1 **:[[cmdk-group-heading]]:text-xs **:[[cmdk-group-heading]]:text-dim"
        >
          {group("Actions", general)}
          {named.length > 0 && (
            <Command.Group heading="Sessions">
              {named.map(({ session, place }) => {
                const { id, machineId } = session;
                const agent = place.hub.store
                  .getState()
                  .catalogs[machineId]?.agents.find(({ name }) => name === session.agent);
                const folder = tilde(originOf(session), place.machine.homeDir);
                return (
                  <Command.Item key={id} value={id} className={item} onSelect={() => go({ page: "session", id })}>
                    <StatusMark status={conditionOf(session)} stale={!place.reachable} />
                    <span className="truncate">{fullName(session, overview)}</span>
                    <span className="ml-auto max-w-[45%] shrink-0 truncate text-xs text-dim">
                      {agent?.title ?? session.agent} {places.length > 1 && `on ${place.label}`} · {folder}
                    </span>
                  </Command.Item>
                );
              })}
            </Command.Group>
          )}
          {group("This session", forSession)}
          {group("Machines", forMachines)}
          {hits.length > 0 && (
            <Command.Group heading="Messages">
              {hits.map((hit) => (
                <Command.Item
                  key={hit.sessionId + hit.entryId}
                  value={hit.sessionId + hit.entryId}
                  className={item}
                  onSelect={() => openHit(hit)}
                >
                  <HitLine hit={hit} />
                </Command.Item>
              ))}
              {more && limit < mostHits && (
                <Command.Item className={`${item} text-dim`} onSelect={() => setLimit(mostHits)}>
                  Show more messages
                </Command.Item>
              )}
              {more && total > 0 && (
                <Command.Item disabled className="px-2.5 py-1.5 text-dim">
                  These are {hits.length} of {total}. Add a word to narrow them.
                </Command.Item>
              )}
            </Command.Group>
          )}
          {hasOlder(overview) && !searching && (
            <Command.Item className={`${item} text-dim`} onSelect={() => loadOlder().catch(complain)}>
              Include older sessions
            </Command.Item>
          )}
        </Command.List>
        {typed.trim() && (nothing || problem) && (
          <div className="flex justify-center p-6 text-center text-dim">
            {searching ? <Busy>Searching…</Busy> : <p role="status">{problem ?? "Nothing matches."}</p>}
          </div>
        )}
      </Command>
    </Dialog>
  );
}
