import { useEffect } from "react";
import { create } from "zustand";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import type { Listed, Overview } from "../hub/overview";
import { isRun } from "../teams/membership";

const patience = 5 * 60_000;

/** For each session that was found silent, the event that it had stopped at. */
type Silence = Partial<Record<string, number>>;

export const useSilence = create<Silence>(() => ({}));

// A team run has nothing to show while its members work, or wait for a person.
const isWorking = ({ session, place }: Listed) =>
  session.status === "working" && place.reachable && !isRun(session) && !session.inLineSince;

export const quietFor = ({ session, place }: Listed, now: number) => now - Date.parse(session.updatedAt) - place.skew;

export const isSilent = (one: Listed, silence: Silence) =>
  isWorking(one) && silence[one.session.id] === one.session.seq;

export const silentOf = ({ sessions }: Overview, silence: Silence) =>
  [...sessions.values()].filter((one) => isSilent(one, silence));

/** Streamed text is not announced, so a session that seems silent is asked about before it is flagged, and while it is. */
export function useSilenceCheck() {
  const round = Math.floor(usePageNow() / 20_000);
  useEffect(() => {
    for (const one of useOverview.getState().sessions.values()) {
      if (!isWorking(one) || quietFor(one, Date.now()) < patience) continue;
      const { hub } = one.place;
      hub.call("session/get", { sessionId: one.session.id }).then(
        ({ session }) => {
          hub.learn({ sessions: [session] });
          if (quietFor({ ...one, session }, Date.now()) >= patience) useSilence.setState({ [session.id]: session.seq });
        },
        // The next round asks again.
        () => {},
      );
    }
  }, [round]);
}
