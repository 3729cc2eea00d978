import type { ReactNode } from "react";
import type { CommandSource } from "../protocol.gen";
import type { Suggestion } from "./useCompletion";

interface Props {
  id: string;
  suggestions: Suggestion[];
  at: number;
  onTake(suggestion: Suggestion): void;
  /** What follows the list. */
  children: ReactNode;
}

const sources: Record<CommandSource, string> = {
  builtin: "Switchboard",
  template: "Template",
  skill: "Skill",
  plugin: "Plugin",
  agent: "Agent",
};

const reveal = (element: HTMLElement | null) => element?.scrollIntoView({ block: "nearest" });

/** The list above the composer. The focus stays in the text, which points at the selected option. */
export function Suggestions({ id, suggestions, at, onTake, children }: Props) {
  return (
    <div className="floating absolute inset-x-0 bottom-full mb-2 divide-y">
      {suggestions.length > 0 && (
        <div
          id={id}
          tabIndex={0}
          role="listbox"
          aria-label="Suggestions"
          className="max-h-[min(300px,35vh)] overflow-y-auto p-1"
        >
          {suggestions.map((suggestion, index) => (
            <div
              key={suggestion.text}
              id={`${id}-${index}`}
              ref={index === at ? reveal : undefined}
              role="option"
              tabIndex={-1}
              aria-selected={index === at}
              className="row cursor-pointer aria-selected:bg-sel"
              onMouseDown={(event) => {
                event.preventDefault();
                onTake(suggestion);
              }}
            >
              <code className="max-w-full shrink-0 truncate">{suggestion.text}</code>
              {suggestion.hint && (
                <var className="max-w-[30%] shrink-0 truncate font-mono text-xs text-dim">{suggestion.hint}</var>
              )}
              <span className="flex-1 truncate text-dim">{suggestion.detail}</span>
              {suggestion.source && <span className="text-xs text-dim">{sources[suggestion.source]}</span>}
            </div>
          ))}
        </div>
      )}
      {children}
    </div>
  );
}
