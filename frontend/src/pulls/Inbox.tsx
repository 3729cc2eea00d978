import type { Listed } from "../hub/overview";
import type { Triage } from "../inbox/Card";
import { Item } from "../inbox/Item";
import { Away } from "../machines/Away";
import type { PullDetails, PullNews, Session } from "../protocol.gen";
import { Button } from "../ui/Button";
import { useKeys } from "../ui/keys";
import { Problem } from "../ui/Problem";
import { hold, onPress, useIsHeld } from "../ui/typing";
import { Visible } from "../ui/Visible";
import { PullRequestLink } from "../worktrees/Marks";
import { CheckItem, CommentItem } from "./Items";
import { dismissNews, hand, newsOf, rowOf } from "./news";
import { useBusy, useMayAct, usePull } from "./usePull";
import { newsCount, newsGist, numberOf } from "./wording";

/** A row for each session whose pull request has news. */
export function NewsList({ all, at, onSelect }: { all: Listed[]; at: number; onSelect(at: number): void }) {
  if (all.length === 0) return null;
  return (
    <section aria-label="Pull requests">
      <h2 className="flex min-h-10 items-center border-b bg-side pl-5 text-xs font-medium text-dim">
        Pull requests · {all.length}
      </h2>
      <ul className="[--mark:var(--color-need)]">
        {all.map((one, index) => {
          const news = newsOf(one.session);
          const [first] = news;
          return (
            <Item
              key={one.session.id}
              {...one}
              label={<span className="font-semibold text-need">{numberOf(one.session)}</span>}
              time={first?.at ?? one.session.updatedAt}
              selected={index === at}
              onSelect={() => onSelect(index)}
            >
              <span className="truncate">
                <Visible>{first && news.length === 1 ? newsGist(first) : newsCount(news)}</Visible>
              </span>
            </Item>
          );
        })}
      </ul>
    </section>
  );
}

export function NewsCard({ listed, triage }: { listed: Listed; triage: Triage }) {
  const { session, place } = listed;
  const { value: details, error, reload } = usePull(session);
  const may = useMayAct(session);
  const [busy, during] = useBusy();
  const subject = rowOf(listed);
  const off = useIsHeld(subject) || busy;
  const news = newsOf(session);
  const ids = news.map(({ id }) => id);
  // Nothing is handed over of which only the start is on show.
  const shown = details ? [...details.checks, ...details.comments].map(({ id }) => id) : [];
  const whole = ids.every((id) => shown.includes(id));
  const handAll = () => during(() => hand(place.hub, session, ids));
  const dismissAll = () => during(() => dismissNews(place.hub, session, ids));
  const onKey = (run: () => Promise<void>) =>
    may && !busy ? () => hold({ subject, run, onDrop: triage.back }) && triage.next() : undefined;
  useKeys({ h: whole ? onKey(handAll) : undefined, e: onKey(dismissAll) });
  const several = news.length > 1;
  return (
    <article aria-label="Pull request" className="box divide-y">
      <div className="space-y-1 px-4 py-2.5">
        <h2 className="text-[15px] font-semibold">{newsCount(news)}</h2>
        <p className="flex flex-wrap items-center gap-x-2 text-xs text-dim wrap-anywhere">
          <PullRequestLink url={session.pullRequest ?? ""} />
          <span>
            <Visible>{session.pull?.title ?? ""}</Visible>
          </span>
        </p>
      </div>
      {error && place.reachable && (
        <div className="p-3">
          <Problem quiet message={error} retry={reload} />
        </div>
      )}
      <ul className="divide-y">
        {news.map((one, index) => (
          <NewsItem key={one.id} session={session} news={one} details={details} first={index === 0} />
        ))}
      </ul>
      <Away className="bg-sunk px-4 py-2">Nothing can be handed over until it is back.</Away>
      {may && (
        <div className="sticky bottom-0 flex flex-wrap gap-2 rounded-b-[inherit] bg-raised px-4 py-2.5">
          <Button look="main" hint="H" disabled={off || !whole} onClick={onPress(subject, handAll)}>
            {several ? "Hand all to the agent" : "Hand to the agent"}
          </Button>
          <Button hint="E" disabled={off} onClick={onPress(subject, dismissAll)}>
            {several ? "Dismiss all" : "Dismiss"}
          </Button>
        </div>
      )}
    </article>
  );
}

interface NewsProps {
  session: Session;
  news: PullNews;
  details?: PullDetails;
  first: boolean;
}

/** Until the whole of it has been read, it shows what the session has. */
function NewsItem({ session, news, details, first }: NewsProps) {
  const check = details?.checks.find(({ id }) => id === news.id);
  const comment = details?.comments.find(({ id }) => id === news.id);
  const bare = newsOf(session).length === 1;
  if (check) return <CheckItem session={session} check={check} opened={first} bare={bare} />;
  if (comment) return <CommentItem session={session} comment={comment} bare={bare} />;
  return (
    <li className="px-4 py-2.5 text-dim wrap-anywhere">
      <Visible>{newsGist(news)}</Visible>
    </li>
  );
}
