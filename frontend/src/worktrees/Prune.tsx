import { useHub, useMachine } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import type { ListedWorktree } from "../protocol.gen";
import { ask } from "../shell/navigation";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { toast } from "../ui/toasts";

/** Offers to remove all the finished worktrees. One that is in use again meanwhile stays. */
export function Prune({ worktrees }: { worktrees: ListedWorktree[] }) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const left = new Set(worktrees.filter(({ finished }) => finished));
  const counted = plural(left.size, "finished worktree");

  async function run() {
    const failures = [];
    for (const worktree of left) {
      try {
        await hub.call("worktree/remove", { machine, path: worktree.path, ifFinished: true });
        left.delete(worktree);
      } catch (error) {
        failures.push(`${worktree.branch} was not removed: ${messageOf(error)}`);
      }
    }
    if (failures.length > 0) throw new Error(failures.join("; "));
    toast(`Removed ${counted}.`);
  }

  const question = {
    title: `Remove ${counted}?`,
    consequence:
      "A worktree is finished when its sessions are archived or deleted, and all its work is merged or pushed. The sessions keep their history, and you can clone one to go on with it.",
    action: "Remove",
    run,
  };
  if (left.size === 0) return null;
  return (
    <Button small onClick={() => ask(question)}>
      Remove {left.size} finished…
    </Button>
  );
}
