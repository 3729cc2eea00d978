import { useState } from "react";
import { PathActions } from "../changes/PathActions";
import { FileLink } from "../files/FileLink";
import { Markdown } from "../markdown/Markdown";
import type { Tool } from "../protocol.gen";
import { Button } from "../ui/Button";
import { relative } from "../ui/format";
import { reveal, revealProse, stripEscapes } from "../ui/text";
import { Diff } from "./Diff";
import { Fields, isEmpty } from "./Fields";
import { Text } from "./Lines";
import { useUncut } from "./useUncut";
import { isCut, type Request } from "./whole";

/** What a call asks for, as sections of a box. The arguments are folded when something else says it better. */
export function ToolInput({ tool, plan, workspace }: Request & { workspace?: string }) {
  const [showArguments, setShowArguments] = useState(false);
  if (plan) {
    return (
      <div className="px-4 py-3.5">
        <Markdown>{revealProse(plan)}</Markdown>
      </div>
    );
  }
  if (!tool) return null;
  const { command, diff, input } = tool;
  const paths =
    tool.paths?.map((path) => relative(path, workspace)).filter((path) => !diff?.includes(`${path}\n`)) ?? [];
  const saidAlready = [command, ...(tool.paths ?? [])];
  const hasArguments = !isEmpty(input) && Object.values(input as object).some((value) => !saidAlready.includes(value));
  return (
    <>
      {command && (
        <div className="bg-sunk py-3 *:text-[13.5px]">
          <Text exact>{command}</Text>
        </div>
      )}
      {paths.length > 0 && (
        <div className="bg-sunk py-2">
          <Text exact>{paths.join("\n")}</Text>
        </div>
      )}
      {diff && <Diff diff={diff} workspace={workspace} />}
      {hasArguments && (command || diff) && (
        <details onToggle={({ currentTarget }) => setShowArguments(currentTarget.open)}>
          <summary className="px-3 py-1.5 text-xs text-dim hover:text-text">All arguments</summary>
          <div className="pb-2.5">{showArguments && <Fields value={input} />}</div>
        </details>
      )}
      {hasArguments && !command && !diff && (
        <div className="py-2.5">
          <Fields value={input} />
        </div>
      )}
    </>
  );
}

const mostPaths = 10;

/** An opened tool line: its input and output, and the rest of them on demand. */
export function ToolDetails({ tool, plan, workspace }: { tool: Tool; plan: string; workspace?: string }) {
  const [wanted, setWanted] = useState(false);
  const { value, error, retry } = useUncut({ tool, plan }, wanted);
  const shown = value ?? { tool, plan };
  return (
    <div className="box divide-y empty:px-3 empty:py-2 empty:text-dim empty:before:content-['The_agent_gave_no_details.']">
      <ToolInput {...shown} workspace={workspace} />
      {shown.tool?.output && (
        <div className="py-2.5">
          <Text>{stripEscapes(shown.tool.output)}</Text>
        </div>
      )}
      {tool.kind !== "search" &&
        [...new Set(tool.paths)].slice(0, mostPaths).map((path) => (
          <div key={path} className="flex items-center py-0.5 pr-1.5 pl-3 text-xs text-dim">
            <span className="flex-1 truncate [&>a]:text-accent [&>a]:underline">
              <FileLink path={path}>{reveal(relative(path, workspace))}</FileLink>
            </span>
            <PathActions folder={workspace} path={path} gone={tool.kind === "delete"} />
          </div>
        ))}
      {isCut(shown.tool) && (
        <div className="flex items-center justify-between gap-3 py-1.5 pr-1.5 pl-3 text-xs">
          <span className={error ? "text-bad" : "text-dim"}>{error ?? "Only the start is shown."}</span>
          <Button small disabled={wanted && !error} onClick={error ? retry : () => setWanted(true)}>
            Show everything
          </Button>
        </div>
      )}
    </div>
  );
}
