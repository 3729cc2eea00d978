import { useOverview } from "../hub/hubs";
import type { Listed } from "../hub/overview";
import { go, useNavigation } from "../shell/navigation";
import { toast } from "../ui/toasts";
import { arrange, needsOf, visibleRows } from "./arrange";
import { useView } from "./view";

/** Opens the one that follows or precedes the open session in a list, going round at its ends. */
function openNext(ids: string[], by: 1 | -1) {
  const { route } = useNavigation.getState();
  const at = route.page === "session" ? ids.indexOf(route.id) : -1;
  const id = at < 0 ? ids.at(by === 1 ? 0 : -1) : ids.at((at + by) % ids.length);
  if (id) go({ page: "session", id });
}

const idOf = ({ session }: Listed) => session.id;

export const stepSession = (by: 1 | -1) =>
  openNext(visibleRows(arrange(useOverview.getState(), useView.getState())).map(idOf), by);

/** Goes through those that need the operator or, with no other of those, through the unread. */
export function stepToNeed() {
  const overview = useOverview.getState();
  const needing = [...needsOf(overview).keys()];
  const hasOther = needing.some((id) => id !== useNavigation.getState().route.id);
  const ids = hasOther ? needing : [...needing, ...overview.reviews.map(idOf)];
  if (ids.length === 0) toast("Nothing needs you.");
  openNext([...new Set(ids)], 1);
}

export function focusFilter() {
  const field = [...document.querySelectorAll<HTMLInputElement>("[data-filter]")].find((one) => one.offsetParent);
  if (!field) return useNavigation.setState({ sidebar: true });
  field.focus();
  field.select();
}
