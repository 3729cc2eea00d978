import { Trash2 } from "lucide-react";
import { useShallow } from "zustand/shallow";
import { usePageNow } from "../hub/context";
import type { Hub } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import { type Listed, openHubs } from "../hub/overview";
import { allows } from "../hub/roles";
import { useRead } from "../hub/useCall";
import { Header } from "../shell/Header";
import { ask, href } from "../shell/navigation";
import { Button } from "../ui/Button";
import { duration, nameOf, plural, tilde } from "../ui/format";
import { Empty, Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { complain, toast } from "../ui/toasts";
import { originOf } from "../worktrees/origin";
import { restore, trashTime } from "./actions";

/** After this, the hub's changes keep the list current until it connects again. */
async function listTrash(hub: Hub) {
  let cursor: string | undefined;
  do {
    const page = await hub.call("session/list", { trashed: true, limit: 1000, cursor });
    hub.learn(page);
    cursor = page.nextCursor;
  } while (cursor);
}

const deletedAt = ({ session, place }: Listed) => Date.parse(session.trashedAt ?? "") + place.skew;
const forGood =
  "from its machine and from every hub that mirrors it, or once that hub is back. " +
  "This cannot reach an outside agent's own transcript, what a model's provider keeps, forks and clones, " +
  "core memories, or exports and backups made earlier. " +
  "Its snapshots go too, and so does its worktree, unless that holds work or another session uses it. " +
  "Any other files and all commits stay.";

function askToEmpty(shown: Listed[]) {
  ask({
    title: `Delete ${plural(shown.length, "session")} for good?`,
    consequence: `Each is removed ${forGood}`,
    action: "Empty the trash",
    async run() {
      const answers = [...new Set(shown.map(({ place }) => place.hub))].map((hub) =>
        hub.call("trash/empty", {
          sessionIds: shown.flatMap(({ session, place }) => (place.hub === hub ? session.id : [])),
        }),
      );
      const problems = (await Promise.all(answers)).flatMap(({ problems }) => problems);
      if (problems.length > 0) toast(`Not all is gone: ${problems.join("; ")}`);
    },
  });
}

export function TrashPage() {
  const hubs = useOverview(useShallow(openHubs));
  const read = () => Promise.all(hubs.map(listTrash));
  const { value: listed, error, reload } = useRead("session/list", ["trash"], read, { hubs });
  const trashed = [...useOverview(({ trashed }) => trashed).values()].sort((a, b) => deletedAt(b) - deletedAt(a));
  const purgeable = trashed.filter(({ place }) => place.reachable && allows(place.role, "operator"));
  const now = usePageNow();
  return (
    <>
      <Header title="Trash">
        {purgeable.length > 0 && (
          <Button small className="ml-auto" onClick={() => askToEmpty(purgeable)}>
            Empty the trash
          </Button>
        )}
      </Header>
      {trashed.length > 0 || error ? (
        <div className="overflow-y-auto">
          <div className="column space-y-3 py-6">
            {error && <Problem message={error} retry={reload} />}
            <p className="text-dim">
              A deleted session stays here for a time that its machine sets, and is then removed for good.
            </p>
            <ul aria-label="Deleted sessions" className="box divide-y empty:hidden">
              {trashed.map((one) => (
                <Deleted key={one.session.id} {...one} since={duration(Math.max(60_000, now - deletedAt(one)))} />
              ))}
            </ul>
          </div>
        </div>
      ) : listed && hubs.length > 0 ? (
        <Empty icon={Trash2} title="The trash is empty">
          <p>A session that you delete stays here for a while, to be read or restored.</p>
        </Empty>
      ) : (
        <div className="m-auto">
          <Busy>Loading…</Busy>
        </div>
      )}
    </>
  );
}

function Deleted({ session, place: { hub, machine, label, role, reachable }, since }: Listed & { since: string }) {
  const [sessionId, name] = [session.id, nameOf(session)];
  const kept = trashTime(hub, machine.id);
  const askToPurge = () =>
    ask({
      title: `Delete ${name} for good?`,
      consequence: `It is removed ${forGood}`,
      action: "Delete for good",
      run: () => hub.call("session/purge", { sessionId }),
    });
  return (
    <li aria-label={name} className="flex flex-wrap items-center gap-2 px-4 py-3">
      <div className="min-w-0 flex-1 basis-60">
        <a href={href({ page: "session", id: sessionId })} className="block truncate font-medium hover:underline">
          {name}
        </a>
        <p className="truncate text-xs text-dim">
          Deleted {since} ago{kept && `, kept for ${kept}`} · {session.agent} on {label} ·{" "}
          {tilde(originOf(session), machine.homeDir)}
        </p>
      </div>
      {allows(role, "operator") &&
        (reachable ? (
          <>
            <Button small onClick={() => restore(hub, sessionId).catch(complain)}>
              Restore
            </Button>
            <Button small look="quiet" onClick={askToPurge}>
              Delete for good
            </Button>
          </>
        ) : (
          <span className="text-xs text-dim">Waits for {label} to be back</span>
        ))}
    </li>
  );
}
