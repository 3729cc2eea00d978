import { type KeyboardEvent, useRef } from "react";
import { editDraft } from "./drafts";

/**
 * Lets the arrow keys bring earlier prompts back to an empty composer. Once the text has been edited they move the caret
 * again, so nothing that was typed is replaced. The function that it returns reports whether it took the key.
 */
export function useRecall(sessionId: string, earlier: () => string[]) {
  const recalled = useRef<string>(undefined);
  return ({ key, altKey, ctrlKey, metaKey, currentTarget }: KeyboardEvent<HTMLTextAreaElement>) => {
    const { value, selectionStart } = currentTarget;
    const isUp = key === "ArrowUp";
    if ((!isUp && key !== "ArrowDown") || altKey || ctrlKey || metaKey) return false;
    if (value !== "" && value !== recalled.current) return false;
    if ((isUp ? value.slice(0, selectionStart) : value.slice(selectionStart)).includes("\n")) return false;

    // A field gives its line breaks back as line feeds.
    const latestFirst = earlier().map((text) => text.replace(/\r\n?/g, "\n"));
    const steps = [...new Set(["", ...latestFirst.reverse()])];
    const text = steps[steps.indexOf(value) + (isUp ? 1 : -1)];
    if (text === undefined) return false;
    recalled.current = text;
    // It was a prompt then, even if it begins as a command does.
    editDraft(sessionId, () => ({ text, asPrompt: true }));
    return true;
  };
}
