import { Plus, X } from "lucide-react";
import { useEffect, useRef } from "react";
import { Button, IconButton } from "../ui/Button";
import { Select } from "../ui/Select";
import { type Draft, kinds, wordsOf } from "./drafts";

const examples = { command: "go test", path: "src/**", tool: "mcp__notes__*", host: "example.com" };
const hints = {
  command: "A command matches by its leading words, whatever follows them.",
  path: "A path is a glob within the workspace, or from ~/ or the root.",
  tool: "A tool is a name, or one of read, search, edit, delete, move, execute and fetch.",
  host: "A host is one that a sandbox connects to. Without a port, allowing it opens 80 and 443.",
};
const field = "field h-[34px] font-mono text-[12.5px]";
const literal = { autoCapitalize: "off", autoComplete: "off", spellCheck: false };

export function DraftFields({ drafts, onChange }: { drafts: Draft[]; onChange(drafts: Draft[]): void }) {
  const next = Math.max(...drafts.map(({ key }) => key)) + 1;
  const last = useRef<HTMLInputElement>(null);
  useEffect(() => last.current?.focus(), [drafts.length]);
  const unclosed = drafts.some(({ kind, text }) => kind === "command" && text.trim() && !wordsOf(text));
  return (
    <div className="space-y-2">
      {drafts.map((draft, at) => {
        const { key, kind, text, tool } = draft;
        const change = (part: Partial<Draft>) => onChange(drafts.with(at, { ...draft, ...part }));
        return (
          <div key={key} className="flex items-center gap-2 max-md:flex-wrap">
            <div className="w-28 shrink-0">
              <Select
                bare
                label="Matches"
                value={kind}
                options={kinds}
                onChange={(kind) => change({ kind, tool: undefined })}
              />
            </div>
            <input
              ref={at === drafts.length - 1 ? last : undefined}
              aria-label={kinds[kind]}
              placeholder={examples[kind]}
              className={`${field} flex-1`}
              value={text}
              onChange={({ target }) => change({ text: target.value })}
              {...literal}
            />
            {(kind === "path" || tool !== undefined) && (
              <input
                aria-label="Only for the tool"
                placeholder="any tool"
                className={`${field} w-24`}
                value={tool ?? ""}
                onChange={({ target }) => change({ tool: target.value })}
                {...literal}
              />
            )}
            {drafts.length > 1 && (
              <IconButton icon={X} label="Leave this out" onClick={() => onChange(drafts.toSpliced(at, 1))} />
            )}
          </div>
        );
      })}
      <div className="flex items-center justify-between gap-3 text-xs">
        <p className={unclosed ? "text-bad" : "text-dim"}>
          {unclosed ? "Close the quote." : hints[drafts.at(-1)?.kind ?? "command"]}
        </p>
        <Button look="quiet" small onClick={() => onChange([...drafts, { key: next, kind: "command", text: "" }])}>
          <Plus /> Another
        </Button>
      </div>
    </div>
  );
}
