import { BellRing, X } from "lucide-react";
import { useState } from "react";
import { href } from "../shell/navigation";
import { recall, remember } from "../storage";
import { IconButton } from "../ui/Button";
import { canPush, needsHomeScreen, usePushed } from "./app";

/** Leads a phone that has just been let in to its pushes. */
export function PushOffer() {
  const pushed = usePushed(({ on }) => on);
  const [declined, setDeclined] = useState(() => recall<boolean>("pushDeclined"));
  if (pushed || declined || !matchMedia("(pointer: coarse)").matches || !(canPush() || needsHomeScreen())) return null;
  function decline() {
    remember("pushDeclined", true);
    setDeclined(true);
  }
  return (
    <div className="flex items-center gap-2.5 border-b bg-sunk px-5 py-1 max-md:px-3">
      <BellRing className="text-dim" />
      <a href={href({ page: "notifications" })} className="flex-1 underline underline-offset-2">
        Get a push when something needs you
      </a>
      <IconButton icon={X} label="Not on this device" onClick={decline} />
    </div>
  );
}
