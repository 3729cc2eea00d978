import { ArrowLeft, Bell, BellOff, CheckCheck } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useReducer, useState } from "react";
import { holdsOf } from "../attention/holds";
import { Notices } from "../attention/Notices";
import { switchNotifications, useNotifications } from "../attention/notifications";
import { Through, useIsMe } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { type Asked, countWorking, type Listed, workplaces } from "../hub/overview";
import { allows } from "../hub/roles";
import { NoMachine } from "../machines/MachinePage";
import { NewsCard, NewsList } from "../pulls/Inbox";
import { rowOf } from "../pulls/news";
import { Header } from "../shell/Header";
import { go, href, show } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { StaleGates } from "../teams/StaleGates";
import { DiffCount } from "../tools/Diff";
import { verdict } from "../tools/describe";
import { Button, IconButton } from "../ui/Button";
import { nameOf, plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { later } from "../ui/later";
import { Empty } from "../ui/Problem";
import { hold, leavingWait, useIsHeld } from "../ui/typing";
import { Visible } from "../ui/Visible";
import { asEnded, useBegunRequests } from "./answers";
import { Card } from "./Card";
import { useCursor } from "./cursor";
import { Item } from "./Item";
import { Landing, land } from "./Landing";
import { LeadingUp } from "./LeadingUp";
import { ReviewList } from "./Reviews";
import { Together, useSharedNote } from "./Together";
import { wording } from "./wording";

const ReviewCard = later(async () => (await import("./ReviewCard")).ReviewCard);

const idOf = ({ interaction }: Asked) => interaction.id;

const askedAt = ({ interaction }: Asked) => Date.parse(interaction.createdAt);

const mayTick = ({ interaction, place }: Asked) =>
  interaction.kind === "approval" &&
  interaction.status === "pending" &&
  place.reachable &&
  allows(place.role, "operator");

/** The waiting requests and, each in the place that it had, those that ended while an answer to them was being written. */
function useRequests(): Asked[] {
  const { pending, decided, sessions } = useOverview();
  const lately = decided.map(({ interaction }) => interaction);
  const ended = useBegunRequests().flatMap((begun) => {
    const listed = sessions.get(begun.sessionId);
    if (!listed || pending.some((one) => idOf(one) === begun.id)) return [];
    return { ...listed, interaction: asEnded(begun, lately) };
  });
  const rows = [...pending];
  for (const one of ended) {
    const next = rows.findIndex((row) => askedAt(row) > askedAt(one));
    rows.splice(next < 0 ? rows.length : next, 0, one);
  }
  return rows;
}

export function InboxPage() {
  const pending = useRequests();
  const [sharedNote] = useSharedNote();
  const reviews = useOverview((overview) => overview.reviews);
  const withNews = useOverview((overview) => overview.withNews);
  // Where there is room for only one of them, the list comes first.
  const [reading, setReading] = useState(false);
  const [ticks, setTicks] = useState<string[]>([]);
  const read = useCallback(() => {
    setTicks([]);
    setReading(true);
  }, []);
  const { at, move, triage } = useCursor(
    [...pending.map(idOf), ...withNews.map(rowOf)],
    reviews.map(({ session }) => session.id),
    read,
  );
  const firstReview = pending.length + withNews.length;
  const [asked, news, ended] = [pending[at], withNews[at - pending.length], reviews[at - firstReview]];
  if (reading && at < 0) setReading(false);

  const ticked = pending.filter((one) => mayTick(one) && ticks.includes(idOf(one)));
  // One whose machine went offline must not join the others again unnoticed.
  if (ticked.length < ticks.length) setTicks(ticked.map(idOf));
  const tick = (id: string) => setTicks(ticks.includes(id) ? ticks.filter((other) => other !== id) : [...ticks, id]);
  const siblings = pending.filter((one) => mayTick(one) && one.session.id === asked?.session.id);

  /** Counts the times that a row was chosen. The focus follows once its card is drawn, as it does when the page opens. */
  const [choices, countChoice] = useReducer((count: number) => count + 1, 0);
  useEffect(land, [choices]);
  function step(by: number) {
    move(at + by);
    setReading(true);
    countChoice();
  }
  function select(at: number) {
    move(at);
    read();
    countChoice();
  }
  useKeys({ j: () => step(1), k: () => step(-1), x: asked && mayTick(asked) ? () => tick(idOf(asked)) : undefined });

  const back = () => setReading(false);
  const together = ticked.length > 0 || sharedNote.open;
  return (
    <>
      <Title />
      <Notices />
      {firstReview + reviews.length === 0 && !together ? (
        <AllClear>
          <Decided />
        </AllClear>
      ) : (
        <div className="flex min-h-0 flex-1">
          <div
            className={`w-full shrink-0 overflow-y-auto md:w-[min(340px,36%)] md:border-r ${reading ? "max-md:hidden" : ""}`}
          >
            <ul aria-label="Waiting for you" className="[--mark:var(--color-need)]">
              {pending.map((one, index) => (
                <Request
                  key={idOf(one)}
                  asked={one}
                  selected={index === at}
                  ticked={ticked.includes(one)}
                  onSelect={() => select(index)}
                  onTick={() => tick(idOf(one))}
                />
              ))}
            </ul>
            <NewsList all={withNews} at={at - pending.length} onSelect={(at) => select(pending.length + at)} />
            <ReviewList reviews={reviews} at={at - firstReview} onSelect={(at) => select(firstReview + at)} />
            <Decided />
            {ticked.length > 0 && (
              <div className="sticky bottom-0 border-t bg-bg p-2 md:hidden">
                <Button look="main" className="w-full" onClick={() => setReading(true)}>
                  Review {ticked.length} together
                </Button>
              </div>
            )}
          </div>
          <div
            key={together ? "together" : (asked?.interaction.id ?? news?.session.id ?? ended?.review.turnId)}
            className={`flex min-w-0 flex-1 flex-col overflow-y-auto ${reading ? "" : "max-md:hidden"}`}
          >
            {together ? (
              <Together
                ticked={ticked}
                onClear={() => {
                  setTicks([]);
                  back();
                }}
              />
            ) : asked ? (
              <Detail {...asked} onBack={back}>
                <Card interaction={asked.interaction} triage={triage} alone />
                {mayTick(asked) && siblings.length > 1 && (
                  <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-dim">
                    This session has {siblings.length} approvals waiting.
                    <Button small className="text-text" onClick={() => setTicks(siblings.map(idOf))}>
                      Review them together
                    </Button>
                  </p>
                )}
                {isRun(asked.session) && <StaleGates sessionId={asked.session.id} requestId={asked.interaction.id} />}
                <LeadingUp interaction={asked.interaction} />
              </Detail>
            ) : news ? (
              <Detail {...news} onBack={back}>
                <NewsCard listed={news} triage={triage} />
              </Detail>
            ) : ended ? (
              <Detail {...ended} onBack={back}>
                <ReviewCard ended={ended} triage={triage} />
              </Detail>
            ) : (
              <AllClear />
            )}
          </div>
        </div>
      )}
    </>
  );
}

function Title() {
  const pending = useOverview((overview) => overview.pending);
  const machines = new Set(pending.map(({ session }) => session.machineId)).size;
  const on = useNotifications(({ standing }) => standing === "on");
  return (
    <Header title="Inbox">
      {pending.length > 0 && (
        <span className="min-w-0 flex-1 truncate text-dim">
          {pending.length} waiting{machines > 1 && ` on ${machines} machines`}
        </span>
      )}
      <div className="ml-auto flex items-center text-dim *:w-auto *:hover:text-text">
        <a href={href({ page: "history" })} className="row">
          History
        </a>
        <a href={href({ page: "rules" })} className="row">
          Rules
        </a>
        <a href={href({ page: "notifications" })} aria-label="Notifications" title="Notifications" className="row py-2">
          {on ? <Bell /> : <BellOff />}
        </a>
      </div>
    </Header>
  );
}

interface RequestProps {
  asked: Asked;
  selected: boolean;
  ticked: boolean;
  onSelect(): void;
  onTick(): void;
}

function Request({ asked, ticked, onTick, ...rest }: RequestProps) {
  const { interaction, session, place } = asked;
  const { label, gist, literal } = wording(interaction, session.workspace, isRun(session));
  const { tool, createdAt, status } = interaction;
  const held = useIsHeld(interaction.id);
  const waits = status === "pending" && !held;
  const standing = held ? "Approving…" : "Not sent";
  return (
    <Item
      {...asked}
      {...rest}
      label={
        <span className={`font-semibold ${place.reachable && waits ? "text-need" : ""}`}>
          {waits ? label : standing}
        </span>
      }
      time={createdAt}
      aside={
        mayTick(asked) && (
          <label className="absolute inset-y-0 left-0 flex w-9 cursor-pointer items-start pt-[13.5px] pl-[15px]">
            <input type="checkbox" aria-label={`Select ${gist}`} checked={ticked} onChange={onTick} />
          </label>
        )
      }
    >
      <span className={`truncate ${literal ? "font-mono text-[12.5px]" : ""}`}>
        <Visible>{gist}</Visible>
      </span>
      {tool?.diff && !tool.truncated?.diff && <DiffCount diff={tool.diff} />}
    </Item>
  );
}

function Detail({ session, place, onBack, children }: Listed & { onBack(): void; children: ReactNode }) {
  const open = () => go({ page: "session", id: session.id });
  useKeys({ o: () => hold({ subject: "open", run: open }, leavingWait) });
  return (
    <div className="mx-auto w-full max-w-[860px] space-y-4 px-4 pt-3 pb-8 lg:px-8 lg:pt-5">
      <div className="flex items-center gap-2">
        <IconButton icon={ArrowLeft} label="Back to the list" className="md:hidden" onClick={onBack} />
        <span className="mr-auto truncate font-medium">{nameOf(session)}</span>
        <Button look="quiet" small hint="O" onClick={open}>
          Open session
        </Button>
      </div>
      <Through hub={place.hub} machineId={session.machineId}>
        <Landing className="space-y-4">{children}</Landing>
      </Through>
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
        <Visible>{wording(interaction, session.workspace, isRun(session)).gist}</Visible>
      </span>
      <span className="ml-auto max-w-[60%] shrink-0 truncate">{verdict(interaction, byMe)}</span>
    </a>
  );
}

function AllClear({ children }: { children?: ReactNode }) {
  const unasked = useNotifications(({ standing }) => standing === "unasked");
  const working = useOverview(countWorking);
  const canStart = useOverview((overview) => workplaces(overview).length > 0);
  const bare = useOverview(({ places }) => places.length === 0);
  const isHeld = useOverview((overview) => holdsOf(overview).length > 0);
  if (bare) return <NoMachine />;
  return (
    <Empty icon={CheckCheck} title={isHeld ? "Nothing else needs you" : "Nothing needs you"}>
      <p>
        {working > 0 && `${plural(working, "session")} ${working === 1 ? "is" : "are"} working. `}
        Approvals, plans and questions from every session arrive here.
      </p>
      {canStart && (
        <Button hint="N" className="text-text" onClick={() => show({ kind: "new" })}>
          Start a session
        </Button>
      )}
      {unasked && (
        <Button look="quiet" small onClick={() => switchNotifications(true)}>
          <Bell /> Notify me when something does
        </Button>
      )}
      {children}
    </Empty>
  );
}
