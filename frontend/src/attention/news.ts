import type { Hub } from "../hub/hub";
import { useOverview } from "../hub/hubs";
import type { Overview } from "../hub/overview";
import { openInInbox } from "../inbox/cursor";
import { endings, gistOf, wording } from "../inbox/wording";
import { usePushed } from "../phone/app";
import { newsOf as pullNewsOf, rowOf } from "../pulls/news";
import { newsGist, numberOf } from "../pulls/wording";
import { go, useNavigation } from "../shell/navigation";
import { beside } from "../shell/panes";
import { fullName, isRun } from "../teams/membership";
import { nameOf, plural } from "../ui/format";
import { reveal } from "../ui/text";
import { holdsOf, holdTitle } from "./holds";
import { isLooking } from "./looking";
import { notify } from "./notifications";
import { silentOf, useSilence } from "./silence";

/** How long a burst is gathered, and the least time between two notifications. */
const gatherFor = 1000;
const apart = 8000;
const linesShown = 3;

interface News {
  key: string;
  hub: Hub;
  sessionId?: string;
  /** Whether it waits for the operator. */
  urgent?: boolean;
  /** Set if no push tells of it. */
  unpushed?: boolean;
  title: string;
  body: string;
  open(): void;
}

/** All that could be told of now, the most pressing first. */
const newsOf = (overview: Overview): News[] => [
  ...overview.pending.map(({ interaction, session, place }) => {
    const { label, gist } = wording(interaction, session.workspace, isRun(session));
    return {
      key: interaction.id,
      hub: place.hub,
      sessionId: session.id,
      urgent: true,
      title: `${fullName(session, overview)} needs you`,
      body: `${label}: ${gist}`,
      open: () => openInInbox(interaction.id),
    };
  }),
  ...holdsOf(overview).map((held) => ({
    key: `${held.key} ${held.since}`,
    hub: held.place.hub,
    urgent: true,
    title: holdTitle(held),
    body: held.hold.resets ? `Resets ${held.hold.resets}` : "Its prompts are held.",
    open: () => go({ page: "inbox" }),
  })),
  ...overview.withNews.flatMap((one) =>
    pullNewsOf(one.session).map((news) => ({
      key: `${one.session.pullRequest} ${news.id}`,
      hub: one.place.hub,
      urgent: true,
      title: `${nameOf(one.session)}: ${numberOf(one.session)}`,
      body: newsGist(news),
      open: () => openInInbox(rowOf(one)),
    })),
  ),
  ...overview.reviews.map(({ review, session, place }) => ({
    key: review.turnId,
    hub: place.hub,
    sessionId: session.id,
    title: `${nameOf(session)}: ${endings[review.status]?.toLowerCase()}`,
    body: gistOf(review, isRun(session)),
    open: () => go({ page: "session", id: session.id }),
  })),
  ...silentOf(overview, useSilence.getState()).map(({ session, place }) => ({
    key: `${session.id} ${session.seq}`,
    hub: place.hub,
    sessionId: session.id,
    unpushed: true,
    title: `${nameOf(session)} has gone silent`,
    body: "It is still working, but has shown nothing for minutes.",
    open: () => go({ page: "session", id: session.id }),
  })),
];

function inView({ sessionId }: News) {
  const { route } = useNavigation.getState();
  const isOpen = route.page === "session" && [route.id, beside()].includes(sessionId);
  return isLooking() && (route.page === "inbox" || isOpen);
}

const line = (text: string) => reveal([...text].length > 120 ? `${[...text].slice(0, 120).join("")}…` : text);

function tell([first, ...rest]: News[]) {
  if (!first) return;
  if (rest.length === 0) return notify(line(first.title), line(first.body), first.open);
  const all = [first, ...rest];
  const urgent = all.filter(({ urgent }) => urgent).length;
  const counts = [urgent && `${urgent} waiting for you`, all.length > urgent && plural(all.length - urgent, "update")];
  const lines = all.slice(0, linesShown).map(({ title, body }) => line(`${title} · ${body}`));
  if (all.length > linesShown) lines.push(`and ${all.length - linesShown} more`);
  return notify(counts.filter(Boolean).join(", "), lines.join("\n"), urgent ? first.open : () => go({ page: "inbox" }));
}

/** Notifies of what arrives while the operator looks elsewhere, until the returned function is called. */
export function followNews() {
  const met = new WeakSet<Hub>();
  const known = new Set<string>();
  const fresh = new Set<string>();
  let timer: number | undefined;
  let toldAt = Number.NEGATIVE_INFINITY;

  function flush() {
    // What was answered or read meanwhile is no news any more.
    const unseen = newsOf(useOverview.getState()).filter((one) => fresh.has(one.key) && !inView(one));
    const news = usePushed.getState().on ? unseen.filter((one) => one.unpushed) : unseen;
    fresh.clear();
    timer = undefined;
    if (news.length > 0) toldAt = performance.now();
    void tell(news);
  }

  function look() {
    const overview = useOverview.getState();
    for (const one of newsOf(overview)) {
      if (!known.has(one.key) && met.has(one.hub) && !inView(one)) fresh.add(one.key);
      known.add(one.key);
    }
    for (const { hub, state } of overview.hubs) if (state.loaded) met.add(hub);
    if (fresh.size > 0) timer ??= setTimeout(flush, Math.max(gatherFor, toldAt + apart - performance.now()));
  }

  look();
  const stops = [useOverview.subscribe(look), useSilence.subscribe(look), () => clearTimeout(timer)];
  return () => {
    for (const stop of stops) stop();
  };
}
