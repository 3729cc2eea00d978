import { useEffect } from "react";
import { useOverview } from "../hub/hubs";
import { native } from "../native";
import { usePushed } from "../phone/app";
import { useNavigation } from "../shell/navigation";
import { useBeside } from "../shell/panes";
import { complain } from "../ui/toasts";
import { useLooking } from "./looking";
import { followNews } from "./news";
import { followClicks, recheck } from "./notifications";
import { reportPresence } from "./presence";
import { markRead } from "./read";
import { useSilenceCheck } from "./silence";

/** Draws nothing. It keeps the title, the notifications, the pushes, the silent sessions and the read marks. */
export function Attention() {
  const waiting = useOverview(({ pending, withNews }) => pending.length + withNews.length);
  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Switchboard` : "Switchboard";
    native()?.ShowCount(waiting).catch(complain);
  }, [waiting]);

  const looking = useLooking();
  useEffect(recheck, [looking]);
  useEffect(followNews, []);
  useEffect(followClicks, []);
  useEffect(reportPresence, []);
  useSilenceCheck();

  const own = useOverview(({ hubs: [first] }) => first?.state.loaded && first.hub);
  useEffect(() => {
    if (!own || !usePushed.getState().on) return;
    // If this fails, the next visit does it.
    import("../phone/subscription").then(({ reconcile }) => reconcile(own)).catch(() => {});
  }, [own]);

  const shownId = useNavigation(({ route }) => route.page === "session" && route.id);
  const besideId = useBeside();
  const unread = useOverview(({ hubs }) =>
    hubs
      .flatMap(({ state }) => (state.link.state === "open" ? state.reviews : []))
      .find(({ sessionId }) => sessionId === shownId || sessionId === besideId),
  );
  useEffect(() => {
    // If this fails the turn stays unread, and is marked when the hub is back.
    if (looking && unread) markRead([unread]).catch(() => {});
  }, [looking, unread]);
  return null;
}
