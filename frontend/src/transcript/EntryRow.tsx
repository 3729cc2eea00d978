import { ChevronRight, Puzzle } from "lucide-react";
import { memo, type ReactNode, useState } from "react";
import { notEmbedded, ReplyPictures } from "../attachments/embedded";
import { Pictures, SentAttachments } from "../attachments/Shown";
import { isShell } from "../command/commands";
import { ShellRow } from "../command/ShellRow";
import { change } from "../context/wording";
import { useIsMe, useReachable } from "../hub/context";
import { Markdown } from "../markdown/Markdown";
import { Reply } from "../markdown/Reply";
import { ContextLine, Why } from "../memory/Why";
import type { Decision, Entry, Snapshot, Tool } from "../protocol.gen";
import { DiffCount } from "../tools/Diff";
import { describe, verdict } from "../tools/describe";
import { ToolDetails } from "../tools/ToolDetails";
import { duration } from "../ui/format";
import { Advice, Problem } from "../ui/Problem";
import { StatusMark } from "../ui/Status";
import { Visible } from "../ui/Visible";
import { EditorChips } from "./EditorChips";

interface Props {
  entry: Entry;
  workspace?: string;
  /** The ids of the entries that are unfolded. */
  opened: Set<string>;
}

/** Reasoning that a provider keeps to itself leaves an entry with nothing to read. */
export const isBlank = ({ kind, text }: Entry) => kind === "reasoning" && !text.trim();

export const EntryRow = memo((props: Props) => {
  const { entry } = props;
  if (isBlank(entry)) return null;
  if (entry.snapshot) return <Divider {...props} snapshot={entry.snapshot} />;
  if (isShell(entry)) return <ShellRow entry={entry} />;
  if (entry.tool) return <ToolRow {...props} tool={entry.tool} />;
  if (entry.local && entry.kind === "assistant") return <PluginOutput text={entry.text} />;
  switch (entry.kind) {
    case "user":
      return (
        <div className="py-2.5">
          <article
            aria-label={entry.automatic ? "Switchboard’s message" : "Your message"}
            className="space-y-2.5 rounded-lg bg-sel/60 px-3.5 py-3"
          >
            {entry.automatic && <p className="text-xs text-dim">Switchboard told the agent</p>}
            <SentAttachments attachments={entry.attachments} />
            {entry.text && <Prompt {...props} />}
            {entry.context && <EditorChips context={entry.context} workspace={props.workspace} />}
            {entry.sent && <Sent {...props} text={entry.sent} />}
            {entry.local && (
              <p className="-mt-1.5 text-xs text-dim">A plugin’s command. No model sees it or its output.</p>
            )}
          </article>
        </div>
      );
    case "reasoning": {
      const took = elapsed(entry);
      const label = !entry.completedAt ? "Thinking…" : took ? `Thought for ${took}` : "Thought";
      return (
        <Fold {...props} line={label}>
          <div className="border-l-2 pl-3 text-dim">
            <Markdown>{entry.text}</Markdown>
          </div>
        </Fold>
      );
    }
    case "context":
      return (
        <Fold {...props} line={<ContextLine recall={entry.recall} />}>
          <Why entry={entry} />
        </Fold>
      );
    case "branchSummary":
      return (
        <Fold {...props} line="Summary of a branch that was left">
          <div className="box px-4 py-3">
            <Markdown>{entry.text}</Markdown>
          </div>
        </Fold>
      );
    case "notice":
      return (
        <div className="py-2">
          {entry.error ? (
            <Problem quiet message={entry.text} />
          ) : (
            <p className="verbatim border-l-2 pl-3 text-dim">
              <Advice>{entry.text}</Advice>
            </p>
          )}
        </div>
      );
    default:
      return (
        <div className="py-2">
          <ReplyPictures value={entry.attachments}>
            <Reply text={entry.text} />
          </ReplyPictures>
          <Pictures images={notEmbedded(entry.text, entry.attachments)} className="pt-2.5" />
        </div>
      );
  }
});

/** Marks where the model's context was replaced. A compaction opens to its summary. */
function Divider({ snapshot, ...props }: Props & { snapshot: Snapshot }) {
  const { entry } = props;
  const [open, toggle] = useOpen(props);
  const { what, effect } = change(entry, snapshot);
  const label = (
    <span>
      <span className="font-medium text-text max-md:block">{what}</span> <span className="md:ml-1.5">{effect}</span>
    </span>
  );
  return (
    <div className="py-3">
      <div className="flex items-center gap-3 text-center text-xs text-dim before:flex-1 before:border-t before:border-line after:flex-1 after:border-t after:border-line">
        {entry.kind === "compaction" ? (
          <button
            type="button"
            data-fold
            aria-expanded={open}
            className="flex items-center gap-1.5 rounded py-1 hover:text-text"
            onClick={toggle}
          >
            <ChevronRight className={`size-3.5 transition-transform ${open ? "rotate-90" : ""}`} />
            {label}
          </button>
        ) : (
          label
        )}
      </div>
      {open && (
        <div className="box mt-2 space-y-2 px-4 py-3">
          <p className="text-xs text-dim">The model’s summary, which took the place of the earlier messages</p>
          <Markdown>{entry.text}</Markdown>
        </div>
      )}
    </div>
  );
}

/** How long an entry was open, if long enough to mention. */
function elapsed({ createdAt, completedAt }: Entry) {
  const time = completedAt ? Date.parse(completedAt) - Date.parse(createdAt) : 0;
  return time >= 1000 ? duration(time) : undefined;
}

/** A call in one line, for a flex row. With `times`, it stands for that many equal ones. */
export function ToolLine({ entry, tool, workspace, times }: Omit<Props, "opened"> & { tool: Tool; times?: number }) {
  const { decision } = entry;
  const byMe = useIsMe(decision?.resolution.by);
  const reachable = useReachable();
  const { verb, subject, literal } = describe(tool, decision, workspace);
  const refused = decision && decision.status !== "approved";
  return (
    <>
      {verb && <span className="shrink-0">{verb}</span>}
      <span className={`truncate text-text ${literal ? "font-mono text-[12.5px]" : ""}`}>
        <Visible>{subject}</Visible>
      </span>
      {times && <span className="shrink-0 rounded-full bg-sel px-2 text-xs text-text">{times} times</span>}
      {tool.diff && !tool.truncated?.diff && <DiffCount diff={tool.diff} />}
      {!entry.completedAt && <StatusMark status="working" stale={!reachable} />}
      {!refused && tool.status === "failed" && <span className="shrink-0 text-xs text-bad">failed</span>}
      {!refused && tool.status === "stopped" && <span className="shrink-0 text-xs">stopped</span>}
      {decision && (
        <span
          className={`ml-auto max-w-[45%] shrink-0 truncate pl-3 text-xs ${decision.status === "rejected" ? "text-bad" : ""}`}
        >
          {verdict(decision, byMe)}
        </span>
      )}
    </>
  );
}

function ToolRow({ tool, ...props }: Props & { tool: Tool }) {
  const { entry, workspace } = props;
  const { decision } = entry;
  const line = <ToolLine entry={entry} tool={tool} workspace={workspace} />;
  return (
    <>
      <Fold {...props} line={line}>
        <ToolDetails tool={tool} plan={entry.text} workspace={workspace} />
      </Fold>
      <Pictures images={entry.attachments} className="pt-1 pb-2 pl-[22px]" />
      {decision && <Said decision={decision} />}
    </>
  );
}

/** What the person told the agent along with their decision. */
function Said({ decision: { questions = [], resolution } }: { decision: Decision }) {
  const answered = questions.filter(({ id }) => resolution.answers?.[id]?.length);
  if (!resolution.feedback && answered.length === 0) return null;
  return (
    <div className="pb-1.5 pl-[22px]">
      <div className="verbatim border-l-2 pl-3">
        {answered.map(({ id, text }) => (
          <p key={id}>
            {questions.length > 1 && <span className="text-dim">{text} </span>}
            {resolution.answers?.[id]?.join(", ")}
          </p>
        ))}
        {resolution.feedback && <p>{resolution.feedback}</p>}
      </div>
    </div>
  );
}

/** A prompt, cut short until asked for if it would push the reply off the screen. */
function Prompt(props: Props) {
  const { text } = props.entry;
  const [open, toggle] = useOpen(props);
  const start = text.slice(0, 1500).split("\n", 14).join("\n");
  if (start === text) return <p className="verbatim">{text}</p>;
  return (
    <>
      <p className="verbatim">{open ? text : `${start}…`}</p>
      <button
        type="button"
        data-fold
        aria-expanded={open}
        className="text-xs text-dim hover:text-text"
        onClick={toggle}
      >
        {open ? "Show less" : "Show all"}
      </button>
    </>
  );
}

/** What the agent got in place of what was typed. */
function Sent({ text, ...props }: Props & { text: string }) {
  const [open, toggle] = useOpen(props, `${props.entry.id} sent`);
  return (
    <div className="-mt-1">
      <button
        type="button"
        data-fold
        aria-expanded={open}
        className="flex items-center gap-1 rounded text-xs text-dim hover:text-text"
        onClick={toggle}
      >
        <ChevronRight className={`size-3 transition-transform ${open ? "rotate-90" : ""}`} /> What was sent
      </button>
      {open && (
        <pre className="verbatim box mt-2 px-3 py-2 text-xs">
          <Visible>{text}</Visible>
        </pre>
      )}
    </div>
  );
}

function PluginOutput({ text }: { text: string }) {
  return (
    <div className="py-2">
      <div className="flex gap-2.5 rounded-lg border border-dashed px-3.5 py-2.5">
        <Puzzle role="img" aria-label="A plugin’s output" className="mt-[3px] text-dim" />
        <pre className="verbatim min-w-0">{text}</pre>
      </div>
    </div>
  );
}

function useOpen({ entry, opened }: Props, key = entry.id) {
  const [open, setOpen] = useState(opened.has(key));
  function toggle() {
    if (open) opened.delete(key);
    else opened.add(key);
    setOpen(!open);
  }
  return [open, toggle] as const;
}

function Fold({ line, children, ...props }: Props & { line: ReactNode; children: ReactNode }) {
  const [open, toggle] = useOpen(props);
  return (
    <div>
      <button
        type="button"
        data-fold
        aria-expanded={open}
        className="flex w-full items-center gap-2 rounded py-[3px] text-left text-dim hover:text-text"
        onClick={toggle}
      >
        <ChevronRight className={`size-3.5 transition-transform ${open ? "rotate-90" : ""}`} />
        {line}
      </button>
      {open && <div className="pt-1 pb-2.5 pl-[22px]">{children}</div>}
    </div>
  );
}
