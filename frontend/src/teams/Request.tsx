import { Markdown } from "../markdown/Markdown";
import type { Tool, Worker } from "../protocol.gen";
import { modes } from "../session/modes";
import { Text } from "../tools/Lines";
import { reveal } from "../ui/text";
import { Visible } from "../ui/Visible";

const inputOf = (tool?: Tool): { gate?: Worker; worker?: Worker; details?: string } => Object(tool?.input);

/** What one of a run's own approvals is called in a list, and what its card asks. */
export function runWording(tool?: Tool) {
  const { gate, worker } = inputOf(tool);
  if (gate || tool?.command) return { label: "Gate", heading: "Trust this gate?" };
  if (worker) return { label: "Mode", heading: "Allow this mode?" };
  return { label: "Approval", heading: "Let the run go on?" };
}

/** What such an approval is about: a row of the roster, or the text of an approval step. */
export function RunRequest({ tool }: { tool: Tool }) {
  const { gate, worker, details } = inputOf(tool);
  const mode = modes.find(({ id }) => id === worker?.mode);
  const facts = Object.entries({
    Purpose: (gate ?? worker)?.purpose,
    [`${mode?.name} mode`]: mode?.description,
    "Must exist": gate?.artifacts?.join("\n"),
    "Time limit": gate?.timeout,
  }).filter(([, value]) => value);
  return (
    <>
      {tool.command && (
        <div className="bg-sunk py-3 *:text-[13.5px]">
          <Text exact>{tool.command}</Text>
        </div>
      )}
      {details && (
        <div className="px-3 py-2.5">
          <Markdown>{reveal(details)}</Markdown>
        </div>
      )}
      {facts.length > 0 && (
        <dl className="grid grid-cols-[auto_1fr] gap-x-4 gap-y-1 px-3 py-2.5">
          {facts.map(([name, value = ""]) => (
            <div key={name} className="contents">
              <dt className="text-dim">{name}</dt>
              <dd className="verbatim">
                <Visible>{value.trim()}</Visible>
              </dd>
            </div>
          ))}
        </dl>
      )}
    </>
  );
}
