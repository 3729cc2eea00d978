import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { LinkedText } from "../settings/LinkedText";
import { Button } from "./Button";
import { stripEscapes } from "./text";

/** Prose in which `backticks` mark what to type, as in the hub's messages. */
export function Advice({ children }: { children: string }) {
  return [...children.matchAll(/`([^`]+)`|[^`]+|`/g)].map((part) =>
    part[1] ? (
      <code key={part.index} className="rounded bg-sel px-1 py-px text-text select-all">
        {part[1]}
      </code>
    ) : (
      <LinkedText key={part.index}>{part[0]}</LinkedText>
    ),
  );
}

interface ProblemProps {
  message: string;
  quiet?: boolean;
  retry?(): void;
  children?: ReactNode;
}

/** A failure: its first line as prose, the rest as the program's output, then what can be done. */
export function Problem({ message, quiet, retry, children }: ProblemProps) {
  const [first = "", ...rest] = stripEscapes(message).trim().split("\n");
  return (
    <div role={quiet ? undefined : "alert"} className="flex gap-2.5 rounded-lg bg-del px-3 py-2.5">
      <CircleAlert className="mt-[3px] text-bad" />
      <div className="flex min-w-0 flex-1 flex-col gap-2 wrap-anywhere">
        <p>
          <Advice>{first}</Advice>
        </p>
        {rest.length > 0 && <pre className="verbatim text-xs text-dim">{rest.join("\n").trim()}</pre>}
        <div className="flex flex-wrap gap-2 empty:hidden">
          {retry && (
            <Button small onClick={retry}>
              Try again
            </Button>
          )}
          {children}
        </div>
      </div>
    </div>
  );
}

/** Fills a pane that has nothing else to show, and says what to do next. */
export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children: ReactNode }) {
  return (
    <div className="m-auto flex max-w-md flex-col items-center gap-3 p-6 text-center text-balance text-dim wrap-anywhere">
      <span className="grid size-11 place-items-center rounded-full bg-sel">
        <Icon className="size-5" />
      </span>
      <h2 className="text-base font-semibold text-text">{title}</h2>
      {children}
    </div>
  );
}
