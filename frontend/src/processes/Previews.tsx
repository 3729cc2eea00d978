import { ArrowUpRight } from "lucide-react";
import { useHub } from "../hub/context";
import { Button } from "../ui/Button";
import { complain } from "../ui/toasts";
import { openPreview } from "./links";

/** The row of tabs has room for this many. The list of processes has all. */
const mostInRow = 2;

export function PreviewButton({ sessionId, port, named }: { sessionId: string; port: number; named?: boolean }) {
  const hub = useHub();
  return (
    <Button
      look="quiet"
      small
      aria-label={`Preview :${port}`}
      title="Open it in the browser"
      className="gap-0.5! text-accent!"
      onClick={() => openPreview(hub, sessionId, port).catch(complain)}
    >
      {named && <span className="mr-0.5 max-md:hidden">Preview</span>}:{port} <ArrowUpRight className="size-3.5" />
    </Button>
  );
}

export function Previews({ sessionId, ports }: { sessionId: string; ports: number[] }) {
  // A server's own port is below those that the system hands out for its helpers.
  const shown = [...new Set(ports)].sort((a, b) => a - b).slice(0, mostInRow);
  return shown.map((port, at) => <PreviewButton key={port} sessionId={sessionId} port={port} named={at === 0} />);
}
