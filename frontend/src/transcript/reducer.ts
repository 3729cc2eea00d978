import type { Entry, Event, Status, Transcript } from "../protocol.gen";
import { isRun } from "../teams/membership";

/**
 * Folds one event into a transcript, as `sessions.Fold` does. An event that the transcript already
 * reflects changes nothing, and whatever did not change keeps its identity. The entries are always the
 * end of the active branch: after a move to a part that has not been read, there are none, and `hasMore`.
 */
export function reduce(transcript: Transcript, event: Event): Transcript {
  if (event.seq <= transcript.seq) return transcript;
  const next = { ...transcript, ...changes(transcript, event), seq: event.seq };
  return { ...next, session: { ...next.session, seq: event.seq, updatedAt: event.time, status: statusOf(next) } };
}

/** The newest entry of the branch that has not been read, if there is one. */
export const unread = ({ hasMore, entries: [first], session }: Transcript) =>
  !hasMore ? undefined : first ? first.parentId : session.leafId;

/**
 * Puts an older page in front, unless the branch has moved away from it. `since` holds the events
 * that arrived while it was being read.
 */
export function prepend(transcript: Transcript, page: Transcript, since: Event[]): Transcript {
  if (!transcript.hasMore || page.entries.at(-1)?.id !== unread(transcript)) return transcript;
  const { entries } = since.filter(({ type }) => type !== "leaf.moved").reduce(reduce, page);
  const older = entries.slice(0, page.entries.length);
  return { ...transcript, entries: [...older, ...transcript.entries], hasMore: page.hasMore };
}

function changes({ session, entries, hasMore, turns, interactions }: Transcript, event: Event): Partial<Transcript> {
  switch (event.type) {
    case "session.created":
    case "session.updated":
      return { session: event.payload.session };
    case "turn.queued":
    case "turn.started":
    case "turn.steered":
    case "turn.cancelRequested":
    case "turn.finished": {
      const { turn } = event.payload;
      const ran = turns.some(({ id, status }) => id === turn.id && status === "running");
      const lastTurn = turn.status === "running" ? undefined : ran ? turn.status : session.lastTurn;
      return {
        turns: put(turns, turn, turn.status === "queued" || turn.status === "running"),
        session: turn.local && isRun(session) ? session : { ...session, lastTurn },
      };
    }
    case "entry.started":
    case "entry.updated":
    case "entry.completed": {
      const { entry } = event.payload;
      const isNew = entry.parentId === session.leafId;
      const isMessage = event.type === "entry.completed" && (entry.kind === "user" || entry.kind === "assistant");
      return {
        entries: isNew ? [...entries, entry] : update(entries, entry.id, () => entry),
        session: {
          ...session,
          leafId: isNew ? entry.id : session.leafId,
          messageCount: session.messageCount + Number(isMessage),
        },
      };
    }
    case "entry.delta":
      return { entries: update(entries, event.payload.entryId, (entry) => extend(entry, event.payload.text ?? "")) };
    case "leaf.moved": {
      const leafId = event.payload.leaf.entryId;
      const kept = entries.findLastIndex(({ id }) => id === leafId) + 1;
      return {
        entries: entries.slice(0, kept),
        hasMore: kept > 0 ? hasMore : Boolean(leafId),
        session: { ...session, leafId },
      };
    }
    case "label.set": {
      const { entryId, text } = event.payload.label;
      return { entries: update(entries, entryId, (entry) => ({ ...entry, label: text || undefined })) };
    }
    case "interaction.requested":
    case "interaction.updated":
    case "interaction.resolved": {
      const { interaction } = event.payload;
      return { interactions: put(interactions, interaction, interaction.status === "pending") };
    }
    case "todos.updated":
      return event.payload.todos ? { todos: event.payload.todos } : {};
    case "usage.updated":
      return { usage: event.payload.usage };
    case "agent.updated":
      return { agent: event.payload.agent };
    case "team.updated":
      return { team: event.payload.team };
    default:
      return {};
  }
}

function statusOf({ session, turns, interactions }: Transcript): Status {
  if (session.status === "closed") return "closed";
  if (interactions.length > 0) return "waiting";
  return turns.some((turn) => turn.status === "running") ? "working" : "idle";
}

function extend(entry: Entry, text: string): Entry {
  if (!entry.tool) return { ...entry, text: entry.text + text };
  return { ...entry, tool: { ...entry.tool, output: (entry.tool.output ?? "") + text } };
}

/** An entry that is not found lies on a page that has not been read. */
function update(entries: Entry[], id: string, change: (entry: Entry) => Entry) {
  const at = entries.findLastIndex((entry) => entry.id === id);
  const entry = entries[at];
  return entry ? entries.with(at, change(entry)) : entries;
}

function put<T extends { id: string }>(list: T[], item: T, keep: boolean) {
  if (!keep) return list.filter(({ id }) => id !== item.id);
  const at = list.findIndex(({ id }) => id === item.id);
  return at < 0 ? [...list, item] : list.with(at, item);
}
