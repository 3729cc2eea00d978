import { useEffect } from "react";
import { useNavigation } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { complain } from "../ui/toasts";

/** Shows the entry that a search led to, and says whether that is still being read. */
export function useWanted(feed: Feed, sessionId: string) {
  const wanted = useNavigation(({ wanted }) => (wanted?.sessionId === sessionId ? wanted : undefined));
  useEffect(() => {
    if (!wanted) return;
    const forget = () => useNavigation.getState().wanted === wanted && useNavigation.setState({ wanted: undefined });
    feed.reveal(wanted).catch(complain).finally(forget);
  }, [feed, wanted]);
  return Boolean(wanted);
}
