import { useEffect, useState } from "react";
import { useHub } from "../hub/context";
import type { AgentState, CommandSource } from "../protocol.gen";
import { useCommands } from "./useCommands";

export interface Suggestion {
  /** What replaces the word being typed. */
  text: string;
  hint?: string;
  detail?: string;
  source?: CommandSource;
}

/** Completes the word before the caret: a command after a leading `/`, a workspace file after `@`. */
export function useCompletion(sessionId: string, beforeCaret: string, agent: AgentState) {
  const hub = useHub();
  const word = /^\/\S*$|(?<=^|\s)@\S*$/.exec(beforeCaret)?.[0];
  const query = word?.slice(1) ?? "";
  const fileQuery = word?.startsWith("@") ? query : undefined;
  const slashed = Boolean(word?.startsWith("/"));
  const commands = useCommands(sessionId, agent, slashed);
  const [files, setFiles] = useState<string[]>([]);
  const [cursor, setCursor] = useState({ word, at: 0 });
  const [dismissed, setDismissed] = useState<string>();
  if (dismissed !== undefined && dismissed !== beforeCaret) setDismissed(undefined);

  useEffect(() => {
    if (fileQuery === undefined) return setFiles([]);
    let wanted = true;
    const timer = setTimeout(async () => {
      const found = await hub.call("workspace/files", { sessionId, query: fileQuery }).catch(() => undefined);
      if (wanted) setFiles(found?.files ?? []);
    }, 60);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [hub, sessionId, fileQuery]);

  let suggestions: Suggestion[] = [];
  if (word && dismissed === undefined) {
    suggestions = word.startsWith("@")
      ? files.map((path) => ({ text: /\s/.test(path) ? `@"${path}"` : `@${path}` }))
      : (commands.value?.commands ?? [])
          .filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()))
          .sort((a, b) => Number(b.name.startsWith(query)) - Number(a.name.startsWith(query)))
          .map(({ name, description, hint, source }) => ({ text: `/${name}`, hint, detail: description, source }));
  }
  const at = cursor.word === word ? Math.min(cursor.at, suggestions.length - 1) : 0;

  return {
    suggestions,
    /** Set while the command menu is wanted. */
    commands: slashed && dismissed === undefined ? commands : undefined,
    at,
    move: (by: number) => setCursor({ word, at: (at + by + suggestions.length) % suggestions.length }),
    dismiss: () => setDismissed(beforeCaret),
    /** The text before the caret once a suggestion is taken. */
    complete: ({ text }: Suggestion) => `${beforeCaret.slice(0, beforeCaret.length - (word?.length ?? 0))}${text} `,
  };
}
