import { Play } from "lucide-react";
import { useHub } from "../hub/context";
import { native } from "../native";
import { Button } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { useAction } from "../ui/useAction";

/** Opens the demo, which is a daemon of its own, in a second window or tab. */
export function Demo() {
  const hub = useHub();
  const { run, busy, error } = useAction(async () => {
    const bindings = native();
    if (bindings) return bindings.OpenDemo();
    // A browser allows a new tab only during the click.
    const tab = window.open();
    if (!tab) throw new Error("The browser blocked the new tab. Allow pop-ups here, or run `switchboard demo`.");
    tab.opener = null;
    try {
      tab.location.href = (await hub.call("demo/start", {})).url;
    } catch (error) {
      tab.close();
      throw error;
    }
  });
  return (
    <div className="space-y-2.5 rounded-lg bg-sunk px-4 py-3">
      <div className="flex items-center gap-3">
        <p className="flex-1 text-dim">
          <span className="text-text">See it work first.</span> A scripted model drives three sessions and a team in a
          scratch repository. It needs no key, and leaves your files alone.
        </p>
        <Button disabled={busy} onClick={run}>
          <Play /> {busy ? "Starting…" : "Try the demo"}
        </Button>
      </div>
      {error && <Problem message={error} />}
    </div>
  );
}
