import { useState } from "react";
import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { useAccess } from "../profiles/useAccess";
import type { WorktreeConfig } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { Visible } from "../ui/Visible";

const mostNamed = 6;

function Steps({ copy, setup, run, teardown }: WorktreeConfig) {
  const more = copy.length > mostNamed ? ` and ${copy.length - mostNamed} more` : "";
  const steps = [
    { name: "Copies", text: copy.slice(0, mostNamed).join(", ") + more },
    { name: "Sets up with", text: setup },
    ...run.map(({ name, command }) => ({ name: `Can run ${name}`, text: command })),
    { name: "Tears down with", text: teardown },
  ];
  return (
    <dl className="grid grid-cols-[auto_1fr] gap-x-3 gap-y-1 rounded-lg bg-sunk px-3 py-2 text-xs empty:hidden">
      {steps.map(
        ({ name, text }) =>
          text && (
            <div key={name} className="contents">
              <dt className="text-dim">{name}</dt>
              <dd className="max-h-20 min-w-0 overflow-y-auto font-mono whitespace-pre-wrap wrap-anywhere">
                <Visible>{text}</Visible>
              </dd>
            </div>
          ),
      )}
    </dl>
  );
}

function Offer({ workspace, suggestion }: { workspace: string; suggestion: string }) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const [text, setText] = useState(suggestion);
  const write = useAction(() => hub.call("worktree/init", { machine, workspace, text }));
  return (
    <div className="space-y-2 rounded-lg bg-sunk px-3 py-2 text-xs">
      <div className="flex items-center gap-3">
        <p className="flex-1 text-dim">
          A worktree begins with only what is committed. From what is in this folder, .switchboard/worktree.yaml could
          prepare it:
        </p>
        <Button small disabled={write.busy} onClick={write.run}>
          Write the file
        </Button>
      </div>
      <textarea
        aria-label="worktree.yaml"
        spellCheck={false}
        rows={Math.min(text.trimEnd().split("\n").length, 8)}
        className="field resize-none py-1.5 font-mono"
        value={text}
        onChange={({ target }) => setText(target.value)}
      />
      {write.error && <Problem message={write.error} />}
    </div>
  );
}

/** What a new worktree of a folder copies and runs, or an offer to write the file that says so. */
export function Preparation({ workspace }: { workspace: string }) {
  const machine = addressOf(useMachine());
  const { teach } = useAccess();
  const { value, error } = useCall("worktree/config", { machine, workspace });
  if (error) return <Problem quiet message={error} />;
  if (value?.exists) return <Steps {...value} />;
  return teach && value?.suggestion && <Offer key={workspace} workspace={workspace} suggestion={value.suggestion} />;
}
