import { GitBranch, RefreshCw } from "lucide-react";
import { useState } from "react";
import { Through, useCan, useHubState, useMachine, useNow, useReachable } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { useCall } from "../hub/useCall";
import { Away } from "../machines/Away";
import { NoMachine } from "../machines/MachinePage";
import { ago } from "../machines/presence";
import type { ListedWorktree } from "../protocol.gen";
import { Header } from "../shell/Header";
import { href } from "../shell/navigation";
import { Button, IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { nameOf, plural, size, tilde } from "../ui/format";
import { Blank } from "../ui/Part";
import { Problem } from "../ui/Problem";
import { Busy, conditionOf, StatusMark, statusWords } from "../ui/Status";
import { Prune } from "./Prune";
import { Remove } from "./Remove";

export function WorktreesPage() {
  const places = useOverview(({ places }) => places);
  return (
    <>
      <Header title="Worktrees" />
      {places.length === 0 && <NoMachine />}
      <div className="overflow-y-auto">
        <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
          {places.map(({ hub, machine, label }) => (
            <Through key={machine.id} hub={hub} machineId={machine.id}>
              <OfMachine label={label} />
            </Through>
          ))}
        </div>
      </div>
    </>
  );
}

function OfMachine({ label }: { label: string }) {
  const reachable = useReachable();
  const operator = useCan("operator");
  const machine = addressOf(useMachine());
  const { value, error, loading, reload } = useCall("worktree/list", { machine });
  const [removing, setRemoving] = useState<string>();
  const all = reachable ? value?.worktrees.toReversed() : undefined;
  const doomed = all?.find(({ path }) => path === removing);
  const bytes = all?.reduce((sum, { state }) => sum + (state?.bytes ?? 0), 0) ?? 0;
  return (
    <section aria-label={`Worktrees on ${label}`} className="space-y-2">
      <div className="flex items-center gap-3">
        <h2 className="truncate font-semibold">{label}</h2>
        <span className="flex-1 text-xs text-dim">
          {all?.length ? `${plural(all.length, "worktree")} · ${size(bytes)}` : ""}
        </span>
        {operator && all && <Prune worktrees={all} />}
        <IconButton icon={RefreshCw} label={`Refresh ${label}`} disabled={!reachable} onClick={reload} />
      </div>
      <Away className="box px-4 py-3">Its worktrees show once it is back.</Away>
      {reachable && error && <Problem message={error} />}
      {reachable && !all && !error && <Busy>Measuring the worktrees…</Busy>}
      {all?.length === 0 && (
        <Blank>
          There is none yet. A session that is started “in its own worktree” gets one, and keeps its work apart from
          yours.
        </Blank>
      )}
      <ul className="box divide-y empty:hidden">
        {all?.map((worktree) => (
          <Item
            key={worktree.path}
            worktree={worktree}
            onRemove={() => {
              // What would be lost must be what is there now.
              reload();
              setRemoving(worktree.path);
            }}
          />
        ))}
      </ul>
      {doomed && (
        <Remove
          worktree={doomed}
          reading={loading || Boolean(error)}
          error={error}
          onClose={() => setRemoving(undefined)}
        />
      )}
    </section>
  );
}

function condition({ state, problem, finished }: ListedWorktree) {
  if (finished) return "Finished: all its work is merged or pushed, and no session uses it";
  if (!state) return `It could not be read: ${problem}`;
  const parts = [
    state.missing && "Its folder is gone",
    state.dirty > 0 && `${plural(state.dirty, "file")} not committed`,
    state.unmerged > 0 && `${plural(state.unmerged, "commit")} neither merged nor pushed`,
    state.ignored.length > 0 && "It has ignored files",
  ];
  return parts.filter(Boolean).join(" · ") || "All its work is merged or pushed";
}

function Item({ worktree, onRemove }: { worktree: ListedWorktree; onRemove(): void }) {
  const { path, branch, base, source, createdAt, sessionIds, state } = worktree;
  const operator = useCan("operator");
  const home = useMachine()?.homeDir;
  const sessions = useHubState((hub) => hub.sessions);
  const now = useNow();
  return (
    <li aria-label={branch} className="flex items-start gap-3 px-4 py-3">
      <GitBranch className="mt-[3px] text-dim" />
      <div className="min-w-0 flex-1 space-y-0.5 wrap-anywhere">
        <h3 className="font-medium">{branch}</h3>
        <p className="text-xs text-dim">
          {tilde(source, home)} · from {base} · made {ago(createdAt, now)}
          {state && !state.missing && ` · ${size(state.bytes)}`}
        </p>
        <p className={`text-xs ${state ? "" : "text-bad"}`}>{condition(worktree)}</p>
        <div className="flex flex-wrap gap-x-4 pt-1 text-xs empty:hidden">
          {sessionIds.map((id) => {
            const session = sessions[id];
            return (
              <a
                key={id}
                href={href({ page: "session", id })}
                className="flex min-h-6 items-center gap-1.5 text-accent hover:underline"
              >
                {session && <StatusMark status={conditionOf(session)} />}
                {session ? nameOf(session) : "An earlier session"}
                {session && <span className="sr-only">{statusWords[conditionOf(session)]}</span>}
              </a>
            );
          })}
        </div>
      </div>
      <div className="flex items-center gap-1 max-md:flex-col-reverse max-md:items-end">
        <CopyButton text={path} label="Copy path" />
        {operator && (
          <Button small onClick={onRemove}>
            Remove…
          </Button>
        )}
      </div>
    </li>
  );
}
