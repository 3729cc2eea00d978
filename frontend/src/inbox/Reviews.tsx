import { markRead } from "../attention/read";
import { loadReviews, useOverview } from "../hub/hubs";
import { type Ended, unlistedReviews } from "../hub/overview";
import { allows } from "../hub/roles";
import { onlyReports } from "../schedules/reports";
import { isRun } from "../teams/membership";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { complain, toast } from "../ui/toasts";
import { onPress } from "../ui/typing";
import { Item } from "./Item";
import { endings, gistOf } from "./wording";

/** The marks are the hub's, so the machine's grant does not count. */
export const mayMark = ({ place: { hub, connected } }: Ended) =>
  connected && allows(hub.store.getState().role, "operator");

export const mayContinue = ({ review, session, place }: Ended) =>
  review.status !== "completed" && !onlyReports(session) && place.reachable && allows(place.role, "operator");

export const dismissAll = (ended: Ended[]) => markRead(ended.map(({ review }) => review)).catch(complain);

/** Also those that are not listed yet. */
export async function dismissEvery() {
  await loadReviews(Number.POSITIVE_INFINITY);
  return dismissAll(useOverview.getState().reviews);
}

export const interruptedOf = (ended: Ended[]) =>
  ended.filter((one) => one.review.status === "interrupted" && mayContinue(one));

export function continueAll(ended: Ended[]) {
  const answers = [...new Set(ended.map(({ place }) => place.hub))].map((hub) =>
    hub.call("review/continue", {
      turns: ended.flatMap(({ review: { sessionId, turnId }, place }) =>
        place.hub === hub ? { sessionId, turnId } : [],
      ),
    }),
  );
  return Promise.all(answers).then((results) => {
    const count = results.reduce((sum, { count }) => sum + count, 0);
    toast([`Continued ${plural(count, "turn")}.`, ...results.flatMap(({ problems }) => problems)].join("\n"));
  }, complain);
}

export const lookOf = ({ review }: Ended) => (review.status === "completed" ? "text-text" : "text-bad");

export function ReviewList({ reviews, at, onSelect }: { reviews: Ended[]; at: number; onSelect(at: number): void }) {
  const interrupted = interruptedOf(reviews);
  const unlisted = useOverview(unlistedReviews);
  if (reviews.length === 0) return null;
  return (
    <section aria-label="To review">
      <div className="flex min-h-10 flex-wrap items-center gap-x-1 border-b bg-side py-1 pr-3 pl-5 text-xs">
        <h2 className="mr-auto font-medium text-dim">To review · {reviews.length + unlisted}</h2>
        {reviews.some(mayMark) && (
          <Button look="quiet" small onClick={onPress("all reviews", () => dismissEvery().catch(complain))}>
            Mark all read
          </Button>
        )}
        {interrupted.length > 0 && (
          <Button
            small
            className="my-1 mr-2 w-[calc(100%-0.5rem)]"
            onClick={onPress("all reviews", () => continueAll(interrupted))}
          >
            Continue {plural(interrupted.length, "interrupted turn")}
          </Button>
        )}
      </div>
      <ul className="[--mark:var(--color-accent)]">
        {reviews.map((one, index) => (
          <Item
            key={one.session.id}
            {...one}
            label={<span className={`font-semibold ${lookOf(one)}`}>{endings[one.review.status]}</span>}
            time={one.review.finishedAt}
            selected={index === at}
            onSelect={() => onSelect(index)}
            aside={
              <span className="pointer-events-none absolute top-[17px] left-[18px] size-1.5 rounded-full bg-accent" />
            }
          >
            <span className="truncate text-dim">{gistOf(one.review, isRun(one.session))}</span>
          </Item>
        ))}
      </ul>
      {unlisted > 0 && (
        <div className="border-b p-2">
          <Button look="quiet" small className="w-full" onClick={() => loadReviews(1).catch(complain)}>
            Show more ({unlisted} older)
          </Button>
        </div>
      )}
    </section>
  );
}
