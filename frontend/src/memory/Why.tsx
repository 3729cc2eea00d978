import { useMachine } from "../hub/context";
import type { Entry, Recall } from "../protocol.gen";
import { href } from "../shell/navigation";
import { Visible } from "../ui/Visible";

const memories = (count: number, layer = "") => `${count} ${layer}${count === 1 ? "memory" : "memories"}`;

/** What a context entry says while it is folded. */
export function ContextLine({ recall }: { recall?: Recall }) {
  return (
    <span className="text-xs leading-5">
      {recall ? `${memories(recall.memories.length)} · added context` : "Added context"}
      {recall && recall.coreLeftOut > 0 && (
        <span className="font-medium text-text"> · {memories(recall.coreLeftOut, "core ")} left out</span>
      )}
    </span>
  );
}

/** Why each memory was chosen, and all that the agent was told along with the prompt. */
export function Why({ entry: { recall, text } }: { entry: Entry }) {
  const machineId = useMachine()?.id;
  return (
    <div className="box divide-y">
      {recall && (
        <div className="space-y-2 px-3.5 py-3">
          <p className="flex justify-between text-xs text-dim">
            Why these memories
            <a href={href({ page: "memory", id: machineId })} className="text-accent underline">
              Manage
            </a>
          </p>
          <ul aria-label="Why these memories" className="space-y-2">
            {recall.memories.map(({ memoryId, text, reason }) => (
              <li key={memoryId} className="verbatim">
                <Visible>{text}</Visible> <span className="block text-xs text-dim">{reason}</span>
              </li>
            ))}
          </ul>
          {recall.coreLeftOut > 0 && (
            <p className="border-t pt-2 text-xs">
              A turn takes at most 100 core memories, of 12,000 characters together, those of its workspace first. To
              make room, forget some, or relax global ones to another workspace.
            </p>
          )}
        </div>
      )}
      <div className="space-y-1.5 bg-sunk px-3.5 py-3">
        <p className="text-xs text-dim">Sent ahead of the message</p>
        <pre className="verbatim text-xs">
          <Visible>{text.trim()}</Visible>
        </pre>
      </div>
    </div>
  );
}
