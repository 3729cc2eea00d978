import { CircleArrowUp } from "lucide-react";
import { useEffect, useState } from "react";
import { useHub, useHubState } from "../hub/context";
import { native } from "../native";
import type { RestartState } from "../protocol.gen";
import { Button } from "../ui/Button";
import { complain } from "../ui/toasts";

/** Offers to restart a daemon that is older than the window or, in a browser, than the program installed where it runs. */
export function Upgrade() {
  const hub = useHub();
  const hello = useHubState(({ link, role }) => (link.state === "open" && role === "admin" ? link.hello : undefined));
  const [offer, setOffer] = useState<RestartState & { of: unknown; program?: string }>();
  const [putOff, setPutOff] = useState<string>();

  useEffect(() => {
    if (!hello) return;
    let wanted = true;
    async function look() {
      const program = await native()?.Program();
      const state = await hub.call("hub/checkRestart", { program });
      if (wanted) setOffer({ ...state, of: hello, program });
    }
    // A daemon that cannot restart, as the demo's, has nothing to offer.
    const refresh = () => void look().catch(() => {});
    refresh();
    addEventListener("focus", refresh);
    return () => {
      wanted = false;
      removeEventListener("focus", refresh);
    };
  }, [hub, hello]);

  if (!hello || offer?.of !== hello || !offer.newer || (offer.version === putOff && !offer.pending)) return null;
  const { program, version, pending } = offer;
  const restart = () =>
    hub.call("hub/restart", { program }).then((state) => setOffer({ ...offer, ...state }), complain);
  const waitsFor = (offer.background ?? []).map((work) => ` It waits for ${work}.`).join("");
  const failure = offer.failure ? ` The last restart was undone, with nothing lost, because ${offer.failure}` : "";
  const cancel = () => hub.call("hub/cancelRestart", {}).then(() => setOffer({ ...offer, pending: false }), complain);
  return (
    <div className="flex flex-wrap items-center gap-x-3 gap-y-1 border-b bg-sel py-1.5 pr-3 pl-5 max-md:pl-4">
      <p role="status" className="flex min-w-0 flex-1 basis-64 gap-2 wrap-anywhere">
        <CircleArrowUp className="mt-[3px] shrink-0 text-dim" />
        {pending
          ? `The daemon restarts as version ${version} once no turn is running and nothing waits for you.${waitsFor}`
          : `Version ${version} is installed, and the daemon is still ${hello.version}.${failure}`}
      </p>
      <span className="ml-auto flex gap-2">
        {!pending && (
          <Button small onClick={() => setPutOff(version)}>
            Not now
          </Button>
        )}
        <Button small look={pending ? undefined : "main"} onClick={pending ? cancel : restart}>
          {pending ? "Don’t restart" : "Restart when idle"}
        </Button>
      </span>
    </div>
  );
}
