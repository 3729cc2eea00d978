import { MessageSquare, SquareTerminal } from "lucide-react";
import { editDraft } from "../composer/drafts";
import { useAgentTitle } from "../hub/context";
import type { Session } from "../protocol.gen";
import { Button } from "../ui/Button";

interface Props {
  id: string;
  session: Session;
  /** Whether Enter runs the text, and whether it may. */
  runs: boolean;
  allowed: boolean;
}

/** Says what Enter does with a text that begins with `!`, and offers the other way. */
export function CommandNote({ id, session, runs, allowed }: Props) {
  const agent = useAgentTitle(session.agent);
  const Icon = runs ? SquareTerminal : MessageSquare;
  function swap() {
    editDraft(session.id, () => ({ asPrompt: runs }));
    document.getElementById("composer")?.focus();
  }
  return (
    <div className="flex min-h-9 flex-wrap items-center justify-end gap-x-2 rounded-t-xl border-b bg-sunk py-1 pr-1.5 pl-3.5 text-xs">
      <p id={id} role="status" className="flex flex-1 basis-52 items-center gap-2 wrap-anywhere">
        <Icon className={runs ? "text-accent" : "text-dim"} />
        {runs
          ? `Runs as a shell command on ${session.machine}.`
          : `Goes to ${agent} as a prompt.${allowed ? "" : " This session’s profile allows no commands."}`}
      </p>
      {allowed && (
        <Button look="quiet" small onClick={swap}>
          {runs ? "Send as a prompt instead" : "Run as a command instead"}
        </Button>
      )}
    </div>
  );
}
