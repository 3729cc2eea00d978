import { ArrowLeft, CheckCheck } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import { Through, useCan, useHubState, useIsMe, usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { type Asked, countWorking, workplaces } from "../hub/overview";
import type { Interaction } from "../protocol.gen";
import { Header } from "../shell/Header";
import { go, href, show } from "../shell/navigation";
import { DiffCount } from "../tools/Diff";
import { verdict } from "../tools/describe";
import { Button, IconButton } from "../ui/Button";
import { age, nameOf, plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Empty } from "../ui/Problem";
import { Visible } from "../ui/Visible";
import { Card } from "./Card";
import { Cards } from "./Cards";
import { LeadingUp } from "./LeadingUp";
import { wording } from "./wording";

export function InboxPage() {
  const pending = useOverview((overview) => overview.pending);
  const machines = new Set(pending.map(({ session }) => session.machineId)).size;
  // When the selected request goes, the one that takes its place in the list is selected.
  const [cursor, setCursor] = useState<{ id?: string; at: number }>({ at: 0 });
  const found = pending.findIndex(({ interaction }) => interaction.id === cursor.id);
  const at = found >= 0 ? found : Math.max(0, Math.min(cursor.at, pending.length - 1));
  const selected = pending[at];
  if (selected?.interaction.id !== cursor.id || at !== cursor.at) setCursor({ id: selected?.interaction.id, at });

  // Where there is room for only one of them, the list comes first.
  const [reading, setReading] = useState(false);
  if (reading && !selected) setReading(false);
  const select = (at: number) => {
    if (!pending[at]) return;
    setCursor({ id: pending[at].interaction.id, at });
    setReading(true);
  };
  useKeys({ j: () => select(at + 1), k: () => select(at - 1) });

  return (
    <>
      <Header title="Inbox">
        {selected && (
          <span className="text-dim">
            {pending.length} waiting{machines > 1 && ` on ${machines} machines`}
          </span>
        )}
      </Header>
      {selected ? (
        <div className="flex min-h-0 flex-1">
          <div
            className={`w-full shrink-0 overflow-y-auto md:w-[min(340px,36%)] md:border-r ${reading ? "max-md:hidden" : ""}`}
          >
            <ul aria-label="Waiting for you">
              {pending.map((asked, index) => (
                <Item key={asked.interaction.id} asked={asked} selected={index === at} onSelect={() => select(index)} />
              ))}
            </ul>
            <Decided />
          </div>
          <div
            key={selected.interaction.id}
            className={`min-w-0 flex-1 overflow-y-auto ${reading ? "" : "max-md:hidden"}`}
          >
            <Through hub={selected.place.hub} machineId={selected.session.machineId}>
              <Detail interaction={selected.interaction} onBack={() => setReading(false)} />
            </Through>
          </div>
        </div>
      ) : (
        <AllClear />
      )}
    </>
  );
}

function Item({ asked, selected, onSelect }: { asked: Asked; selected: boolean; onSelect(): void }) {
  const { interaction, session, place } = asked;
  const { label, gist, literal } = wording(interaction, session.workspace);
  const { tool, createdAt } = interaction;
  const ref = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (selected) ref.current?.scrollIntoView({ block: "nearest" });
  }, [selected]);
  return (
    <li ref={ref} className="border-b">
      <button
        type="button"
        aria-current={selected}
        className={`block w-full space-y-0.5 px-5 py-3 text-left -outline-offset-2 hover:bg-sel ${selected ? "md:bg-sel md:shadow-[inset_2px_0_var(--color-need)]" : ""}`}
        onClick={onSelect}
      >
        <span className="flex gap-2 text-xs text-dim">
          <span className={`font-semibold ${place.reachable ? "text-need" : ""}`}>{label}</span>
          <span className="truncate">
            {nameOf(session)} · {place.label}
          </span>
          {!place.reachable && <span className="rounded border px-1 leading-[14px] text-text">offline</span>}
          <span className="ml-auto">{age(createdAt, usePageNow() - place.skew)}</span>
        </span>
        <span className="flex items-baseline gap-2">
          <span className={`truncate ${literal ? "font-mono text-[12.5px]" : ""}`}>
            <Visible>{gist}</Visible>
          </span>
          {tool?.diff && !tool.truncated?.diff && <DiffCount diff={tool.diff} />}
        </span>
      </button>
    </li>
  );
}

function Detail({ interaction, onBack }: { interaction: Interaction; onBack(): void }) {
  const { sessionId } = interaction;
  const session = useHubState((state) => state.sessions[sessionId]);
  const approvals = useHubState((state) => state.pending).filter(
    (i) => i.sessionId === sessionId && i.kind === "approval",
  );
  const several = useCan("operator", interaction.sessionId) && interaction.kind === "approval" && approvals.length > 1;
  const [together, setTogether] = useState(false);
  const open = () => go({ page: "session", id: sessionId });
  useKeys({ o: open });
  return (
    <div className="mx-auto max-w-[860px] space-y-4 px-4 pt-3 pb-8 lg:px-8 lg:pt-5">
      <div className="flex items-center gap-2">
        <IconButton icon={ArrowLeft} label="Back to the list" className="md:hidden" onClick={onBack} />
        <span className="mr-auto truncate font-medium">{nameOf(session)}</span>
        <Button look="quiet" small hint="O" onClick={open}>
          Open session
        </Button>
      </div>
      {several && together ? (
        <Cards sessionId={sessionId} interactions={approvals} />
      ) : (
        <Card interaction={interaction} keys />
      )}
      {several && !together && (
        <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-dim">
          This session has {approvals.length} approvals waiting.
          <Button small className="text-text" onClick={() => setTogether(true)}>
            Review them together
          </Button>
        </p>
      )}
      <LeadingUp interaction={interaction} />
    </div>
  );
}

/** Says what became of the requests that have just left the list. */
function Decided() {
  const decided = useOverview((overview) => overview.decided);
  if (decided.length === 0) return null;
  return (
    <section aria-label="Just decided" className="w-full px-2.5 py-4 text-xs text-dim">
      <h2 className="px-2.5 pb-1 text-left">Just decided</h2>
      {decided.map((asked) => (
        <Outcome key={asked.interaction.id} {...asked} />
      ))}
    </section>
  );
}

function Outcome({ interaction, session }: Asked) {
  const byMe = useIsMe(interaction.resolution?.by);
  return (
    <a href={href({ page: "session", id: session.id })} className="row">
      <span className="truncate text-text">
        <Visible>{wording(interaction, session.workspace).gist}</Visible>
      </span>
      <span className="ml-auto max-w-[60%] shrink-0 truncate">{verdict(interaction, byMe)}</span>
    </a>
  );
}

function AllClear() {
  const working = useOverview(countWorking);
  const canStart = useOverview((overview) => workplaces(overview).length > 0);
  return (
    <Empty icon={CheckCheck} title="Nothing needs you">
      <p>
        {working > 0 && `${plural(working, "session")} ${working === 1 ? "is" : "are"} working. `}
        Approvals, plans and questions from every session arrive here.
      </p>
      {canStart && (
        <Button hint="N" className="text-text" onClick={() => show({ kind: "new" })}>
          Start a session
        </Button>
      )}
      <Decided />
    </Empty>
  );
}
