import { messageOf } from "../hub/errors";
import type { Listed } from "../hub/overview";
import type { UpdateParams } from "../protocol.gen";
import { nameOf, plural } from "../ui/format";
import { toast } from "../ui/toasts";
import { moveRows } from "./view";

/** Does something to each of several sessions, even if some refuse. It tells of those, and returns the others. */
export async function forEach(all: Listed[], act: (listed: Listed) => Promise<unknown>) {
  const outcomes = await Promise.allSettled(all.map(act));
  moveRows();
  const problems = all.flatMap(({ session }, at) => {
    const outcome = outcomes[at];
    return outcome?.status === "rejected" ? `${nameOf(session)}: ${messageOf(outcome.reason)}` : [];
  });
  if (problems.length > 0) toast(problems.join("\n"));
  return { done: all.filter((_, at) => outcomes[at]?.status === "fulfilled"), problems };
}

export const update = (all: Listed[], change: Omit<UpdateParams, "sessionId">) =>
  forEach(all, async ({ session, place: { hub } }) =>
    hub.learn({ sessions: [(await hub.call("session/update", { sessionId: session.id, ...change })).session] }),
  );

/** The start of a sentence about some sessions: "“Cart” is", or "3 sessions are". */
export const subjectOf = (all: Listed[]) =>
  all.length === 1 ? `“${nameOf(all[0]?.session)}” is` : `${plural(all.length, "session")} are`;

/** Archives sessions, and offers to undo that. It reports whether all were. */
export async function archive(all: Listed[]) {
  const { done, problems } = await update(all, { archived: true });
  if (done.length > 0)
    toast([`${subjectOf(done)} archived.`, ...problems].join("\n"), () => update(done, { archived: false }));
  return problems.length === 0;
}
