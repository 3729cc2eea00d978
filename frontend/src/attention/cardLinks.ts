import { kindOf } from "../hub/errors";
import { useOverview } from "../hub/hubs";
import type { Overview } from "../hub/overview";
import { openInInbox } from "../inbox/cursor";
import { newsOf, rowOf } from "../pulls/news";
import { go, useNavigation } from "../shell/navigation";

/** The link of a push or a webhook. Its last part is a request's id, or `pull` for the news of a pull request. */
const cardLink = /^#\/inbox\/([\w-]+)\/([\w-]+)$/;

function rowFor({ pending, withNews }: Overview, sessionId: string, card: string) {
  if (card !== "pull") return pending.find(({ interaction }) => interaction.id === card)?.interaction.id;
  const listed = withNews.find(({ session }) => session.id === sessionId);
  return listed && rowOf(listed);
}

/** Asks the hub, since a page that has just been woken does not yet know what waits. */
async function stillWaits({ hubs: [own] }: Overview, sessionId: string, card: string) {
  if (!own) return false;
  if (card === "pull") return newsOf((await own.hub.call("session/get", { sessionId })).session).length > 0;
  const { interactions } = await own.hub.call("interaction/list", { sessionId });
  return interactions.some(({ id }) => id === card);
}

/** Opens a card once it is listed. If it no longer waits, its session opens, and never another card in its place. */
function seek(sessionId: string, card: string) {
  let asking = false;
  let stopped = false;
  const stops = [
    useOverview.subscribe(look),
    useNavigation.subscribe((now, before) => now.route !== before.route && now.route.page !== "inbox" && stop()),
  ];
  function stop() {
    stopped = true;
    for (const one of stops) one();
  }
  async function look() {
    const overview = useOverview.getState();
    const row = rowFor(overview, sessionId, card);
    if (row) {
      stop();
      return openInInbox(row);
    }
    if (asking || overview.hubs[0]?.state.link.state !== "open") return;
    asking = true;
    // After an outage it is asked again, once the hub is back.
    const waits = await stillWaits(overview, sessionId, card).catch((error) => kindOf(error) !== "not_found");
    asking = false;
    if (waits || stopped) return;
    stop();
    go({ page: "session", id: sessionId });
  }
  void look();
  return stop;
}

export function followCardLinks() {
  let stop = () => {};
  function read() {
    const [, sessionId, card] = cardLink.exec(location.hash) ?? [];
    if (!sessionId || !card) return;
    history.replaceState(null, "", "#/inbox");
    stop();
    stop = seek(sessionId, card);
  }
  read();
  addEventListener("hashchange", read);
}
