import { useOverview } from "../hub/hubs";
import { allows } from "../hub/roles";
import type { ReadMark } from "../protocol.gen";

/** Each hub keeps its own marks, so every one that lists these turns, and lets this device, is told. */
export const markRead = (turns: ReadMark[]) =>
  Promise.all(
    useOverview.getState().hubs.map(({ hub, state }) => {
      const marks = turns
        .filter(({ sessionId }) => state.reviews.some((review) => review.sessionId === sessionId))
        .map(({ sessionId, seq }) => ({ sessionId, seq }));
      const may = state.link.state === "open" && allows(state.role, "operator");
      return may && marks.length > 0 && hub.call("review/read", { marks });
    }),
  );
