import { SquareTerminal } from "lucide-react";
import { useIsMe, useReachable } from "../hub/context";
import type { Entry, Tool } from "../protocol.gen";
import { verdict } from "../tools/describe";
import { ToolDetails } from "../tools/ToolDetails";
import { isCut } from "../tools/whole";
import { StatusMark } from "../ui/Status";
import { stripEscapes } from "../ui/text";
import { Visible } from "../ui/Visible";

/** One of the two entries of the operator's command: the line, or its output, which is always open. */
export function ShellRow({ entry }: { entry: Entry }) {
  if (entry.tool) return <Output entry={entry} tool={entry.tool} />;
  return (
    <div className="pt-2.5">
      <article aria-label="Command" className="flex gap-2.5 rounded-lg bg-sel/60 px-3.5 py-2.5">
        <SquareTerminal className="mt-[3px] text-dim" />
        <code className="verbatim min-w-0">
          <Visible>{entry.text.slice(1)}</Visible>
        </code>
      </article>
    </div>
  );
}

function Output({ entry: { decision, completedAt }, tool }: { entry: Entry; tool: Tool }) {
  const byMe = useIsMe(decision?.resolution.by);
  const reachable = useReachable();
  const refused = decision && decision.status !== "approved";
  const output = stripEscapes(tool.output ?? "").trimEnd();
  const outcome = refused
    ? "Not run"
    : !completedAt
      ? "Running…"
      : tool.status === "failed"
        ? "Failed"
        : tool.status === "stopped"
          ? "Stopped"
          : output
            ? "Done"
            : "Done, with no output";
  return (
    <div className="space-y-1.5 pt-1.5 pb-2.5">
      {isCut(tool) ? (
        <ToolDetails tool={{ ...tool, command: undefined, input: {} }} plan="" />
      ) : (
        output && (
          // Laid out from the bottom, it stays at the end as the output grows.
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
          <div tabIndex={0} className="flex max-h-80 flex-col-reverse overflow-y-auto rounded-lg border bg-raised">
            <pre className="verbatim px-3.5 py-2.5">{output}</pre>
          </div>
        )
      )}
      <p className="flex items-center gap-2 px-1 text-xs text-dim">
        {!completedAt && <StatusMark status="working" stale={!reachable} />}
        <span className={`shrink-0 ${refused || tool.status === "failed" ? "text-bad" : ""}`}>{outcome}</span>
        {decision && (refused || !byMe) && <span className="ml-auto truncate">{verdict(decision, byMe)}</span>}
      </p>
    </div>
  );
}
