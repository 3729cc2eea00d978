import { useState } from "react";
import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { Command } from "../processes/Script";
import type { ListedWorktree } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Choice } from "../ui/Form";
import { plural } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { toast } from "../ui/toasts";
import { useAction } from "../ui/useAction";

const mostNamed = 8;

function risks({ state, problem, branch, scheduled }: ListedWorktree) {
  if (!state) return [`Whatever is in it, since it could not be read: ${problem}`];
  const { dirty, someDirty = [], unmerged, ignored, submodules } = state;
  const more = ignored.length > mostNamed ? ` and ${ignored.length - mostNamed} more` : "";
  const named = someDirty.length > 0 ? `: ${someDirty.join(", ")}${dirty > someDirty.length ? " and more" : ""}` : "";
  const fate = state.branch
    ? "Only a branch on this machine will hold them."
    : `Those that are not on ${branch} are lost.`;
  return [
    dirty > 0 && `Uncommitted changes in ${plural(dirty, "file")}, which are lost${named}.`,
    unmerged > 0 && `${plural(unmerged, "commit")} neither merged nor pushed. ${fate}`,
    ignored.length > 0 && `Ignored files, which are lost: ${ignored.slice(0, mostNamed).join(", ")}${more}.`,
    Boolean(scheduled) && "A schedule runs in it, and its runs will fail.",
    submodules && "Submodules. Any commits that only they hold are lost.",
  ].filter((risk) => risk !== false);
}

interface Props {
  worktree: ListedWorktree;
  /** Whether its state is being read again, and why that failed. */
  reading: boolean;
  error?: string;
  onClose(): void;
}

/** Forces a removal only after a yes to the very losses that it shows. The focus starts on Cancel. */
export function Remove({ worktree, reading, error, onClose }: Props) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const { path, branch, base, sessionIds, teardown } = worktree;
  const losses = risks(worktree);
  const [accepted, setAccepted] = useState<string>();
  const force = losses.length > 0 && accepted === losses.join();
  const [skipTeardown, setSkipTeardown] = useState(false);
  const removal = useAction(async () => {
    const approve = teardown?.command;
    const { branchDeleted } = await hub.call("worktree/remove", { machine, path, force, approve, skipTeardown });
    toast(
      branchDeleted
        ? "The worktree and its branch are removed."
        : `The worktree is removed. The branch ${branch} stays.`,
    );
    onClose();
  });
  const problem = error ?? removal.error;
  return (
    <Dialog title="Remove this worktree?" onClose={onClose}>
      <div className="space-y-4 wrap-anywhere">
        <p className="text-dim">
          Its folder is erased
          {sessionIds.length > 0 && `, and ${sessionIds.length > 1 ? "its sessions are" : "its session is"} closed`}.
          The branch <span className="text-text">{branch}</span> is deleted only if {base} has all its commits.
        </p>
        {reading ? (
          !error && <Busy>Seeing what it holds…</Busy>
        ) : losses.length === 0 ? (
          <p>No work is lost.</p>
        ) : (
          <>
            <ul aria-label="At risk" className="list-disc space-y-1 rounded-lg bg-del py-2.5 pr-3 pl-7">
              {losses.map((loss) => (
                <li key={loss}>{loss}</li>
              ))}
            </ul>
            <Choice
              label="Remove it even so"
              checked={force}
              onChange={(yes) => setAccepted(yes ? losses.join() : undefined)}
            >
              This cannot be undone.
            </Choice>
          </>
        )}
        {teardown && !reading && (
          <>
            <Choice label="Tear it down first" checked={!skipTeardown} onChange={(yes) => setSkipTeardown(!yes)}>
              This runs the command below {teardown.sandboxed ? "in the sandbox" : "as you, with no sandbox"}.
            </Choice>
            <Command>{teardown.command}</Command>
          </>
        )}
        {problem && <Problem message={problem} />}
        <div className="flex justify-end gap-2">
          <Button onClick={onClose}>Cancel</Button>
          <Button
            look="danger"
            disabled={reading || removal.busy || (losses.length > 0 && !force)}
            onClick={removal.run}
          >
            Remove
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
