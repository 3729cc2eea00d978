import { useShallow } from "zustand/shallow";
import { messageOf } from "../hub/errors";
import { useOverview } from "../hub/hubs";
import { openHubs } from "../hub/overview";
import { useRead } from "../hub/useCall";
import type { Hit } from "../protocol.gen";
import { useDebounced } from "../ui/useDebounced";

/** Keeps each hub's own order, which has whole words before those that only begin so, and then the newest. */
function merge(lists: Hit[][], query: string) {
  const words = query.toLowerCase().split(/[\s"]+/);
  const isPartial = ({ matches }: Hit) => Number(!matches.some((match) => words.includes(match.toLowerCase())));
  const hits = lists.flat();
  if (lists.length > 1)
    hits.sort((a, b) => isPartial(a) - isPartial(b) || Date.parse(b.createdAt) - Date.parse(a.createdAt));
  return [...new Map(hits.map((hit) => [`${hit.sessionId} ${hit.entryId}`, hit])).values()];
}

/** What every hub that answers finds, whole words first, and once although two may mirror a session. */
export function useHits(typed: string, limit: number, count = false) {
  const hubs = useOverview(useShallow(openHubs));
  const query = useDebounced(typed);
  async function search() {
    const answers = await Promise.allSettled(
      (query ? hubs : []).map((hub) => hub.call("session/search", { query, limit, count })),
    );
    const pages = answers.flatMap((answer) => (answer.status === "fulfilled" ? [answer.value] : []));
    const failure = answers.find((answer) => answer.status === "rejected");
    return {
      hits: merge(
        pages.map(({ hits }) => hits),
        query,
      ),
      more: pages.some(({ nextCursor }) => nextCursor),
      total: pages.reduce((sum, { total = 0 }) => sum + total, 0),
      problem:
        hubs.length === 0 ? "Messages can be searched once a hub answers." : failure && messageOf(failure.reason),
    };
  }
  const { value, loading } = useRead("session/search", ["hits", query, limit, count], search, { hubs, keepLast: true });
  return {
    hits: [],
    more: false,
    total: 0,
    problem: undefined,
    ...(typed ? value : {}),
    searching: Boolean(typed) && (loading || query !== typed),
  };
}
