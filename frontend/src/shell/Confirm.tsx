import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { dismiss, type Question } from "./navigation";

/** Asks before something that cannot be undone. The focus starts on Cancel. */
export function Confirm({ title, consequence, action, harmless, run }: Question) {
  const confirm = useAction(() => run().then(dismiss));
  return (
    <Dialog title={title} onClose={dismiss}>
      <div className="space-y-4">
        <p className="text-dim">{consequence}</p>
        {confirm.error && <Problem message={confirm.error} />}
        <div className="flex justify-end gap-2">
          <Button onClick={dismiss}>Cancel</Button>
          <Button look={harmless ? "main" : "danger"} disabled={confirm.busy} onClick={confirm.run}>
            {action}
          </Button>
        </div>
      </div>
    </Dialog>
  );
}
