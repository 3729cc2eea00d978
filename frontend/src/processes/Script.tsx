import { Play } from "lucide-react";
import { useHub } from "../hub/context";
import type { Script } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { complain } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { Visible } from "../ui/Visible";

interface Props {
  sessionId: string;
  script: Script;
}

/** A command of a worktree.yaml, whole, as a person has to see it before approving it. */
export function Command({ children }: { children: string }) {
  return (
    <pre className="rounded-md border bg-raised px-3 py-2 font-mono text-xs whitespace-pre-wrap wrap-anywhere">
      <Visible>{children}</Visible>
    </pre>
  );
}

/** Starts one that has ended. If it needs approval, this only clears its output, so that the command shows. */
export function RunScript({ sessionId, script: { name, needsApproval } }: Props) {
  const hub = useHub();
  const run = () => hub.call(needsApproval ? "script/stop" : "script/start", { sessionId, name }).catch(complain);
  return (
    <Button look="quiet" small onClick={run}>
      <Play /> Run again{needsApproval && "…"}
    </Button>
  );
}

/** The tab of a run command that is not running. */
export function ScriptOffer({ sessionId, script: { name, command, needsApproval, sandboxed } }: Props) {
  const hub = useHub();
  const approve = needsApproval ? command : undefined;
  const start = useAction(() => hub.call("script/start", { sessionId, name, approve }));
  return (
    <div className="space-y-3 overflow-y-auto p-4">
      <Command>{command}</Command>
      <div className="flex items-center gap-3">
        <Button look="main" small disabled={start.busy} onClick={start.run}>
          <Play /> {needsApproval ? "Approve and run" : "Run"}
        </Button>
        <p className="text-xs text-dim">
          It is from .switchboard/worktree.yaml, and runs {sandboxed ? "in the sandbox" : "as you, with no sandbox"}.
        </p>
      </div>
      {start.error && <Problem message={start.error} />}
    </div>
  );
}
