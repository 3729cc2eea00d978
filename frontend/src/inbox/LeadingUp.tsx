import { useState } from "react";
import { useHub } from "../hub/context";
import type { Hub } from "../hub/hub";
import { useRead } from "../hub/useCall";
import type { Entry, Interaction } from "../protocol.gen";
import { EntryRow, isBlank } from "../transcript/EntryRow";
import { StatusMark } from "../ui/Status";

const pageSize = 20;
const mostSteps = 5;

/** The prompt of a turn whose start lies further back than was read. Work that an agent began by itself has none. */
async function readPrompt(hub: Hub, sessionId: string, turnId: string): Promise<Entry | undefined> {
  const { turn } = await hub.call("turn/get", { sessionId, turnId });
  if (turn.byAgent) return undefined;
  const { text, attachments, context, sent, createdAt } = turn;
  return { id: turnId, kind: "user", text, attachments, context, sent, createdAt };
}

async function readLeadUp(hub: Hub, interaction: Interaction) {
  const { sessionId, entryId, createdAt } = interaction;
  const page = await hub.call("session/transcript", { sessionId, before: entryId, limit: pageSize });
  const waiting = new Set(page.interactions.map((other) => other.entryId));
  const earlier = page.entries.filter((entry) => Date.parse(entry.createdAt) <= Date.parse(createdAt));
  // A card that outlasts its turn, such as a budget's, belongs to none.
  const turnId = interaction.turnId ?? interaction.halt?.turnId ?? earlier.findLast((entry) => entry.turnId)?.turnId;
  const start = earlier.findIndex((entry) => entry.turnId === turnId);
  const entries = (start < 0 ? [] : earlier.slice(start)).filter((entry) => !isBlank(entry) && !waiting.has(entry.id));

  const [first] = entries;
  const own = first?.kind === "user" && first.turnId === turnId ? first : undefined;
  const beginsEarlier = start === 0 && page.hasMore && !own;
  const prompt = turnId && beginsEarlier ? await readPrompt(hub, sessionId, turnId) : own;
  const steps = entries.filter((entry) => entry !== own);
  const skips = beginsEarlier || steps.length > mostSteps;
  return { prompt, skips, steps: steps.slice(-mostSteps), workspace: page.session.workspace };
}

/** The prompt that caused a request and the last steps before it, so that it can be judged without opening its session. */
export function LeadingUp({ interaction }: { interaction: Interaction }) {
  const hub = useHub();
  const [opened] = useState(() => new Set<string>());
  const { value } = useRead("session/transcript", ["leadUp", interaction.id], () => readLeadUp(hub, interaction));
  if (!value || (!value.prompt && value.steps.length === 0)) return null;
  const row = (entry: Entry) => <EntryRow key={entry.id} entry={entry} workspace={value.workspace} opened={opened} />;
  return (
    <section aria-label="Leading up to this">
      <h2 className="mb-1 text-xs text-dim">Leading up to this</h2>
      {value.prompt && row(value.prompt)}
      {value.skips && <p className="py-1 text-xs text-dim">Earlier steps are in the session.</p>}
      {value.steps.map(row)}
      <p className="flex items-center gap-2.5 py-[3px] pl-0.5 text-dim">
        <span aria-hidden className="flex">
          <StatusMark status="waiting" />
        </span>
        This request
      </p>
    </section>
  );
}
