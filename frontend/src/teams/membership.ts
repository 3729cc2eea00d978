import { type Overview, workplaces } from "../hub/overview";
import type { Session } from "../protocol.gen";
import { nameOf } from "../ui/format";

export const isRun = (session?: Session) => session?.agent === "team";

/** The id of the run in which a session is a member. */
export const runOf = (session?: Session) => session?.member && session.parentId;

/** A session's name where it stands alone. A member's says little without its run's. */
export function fullName(session: Session, { sessions }: Overview) {
  const run = sessions.get(runOf(session) ?? "")?.session;
  return run ? `${nameOf(session)} in ${nameOf(run)}` : nameOf(session);
}

/** The machines on which this device may start a run. A roster's agents would reach past a profile. */
export const teamPlaces = (overview: Overview) => workplaces(overview).filter(({ under }) => under.length === 0);
