import { useEffect, useRef, useState } from "react";
import { useHub, useMachine } from "../hub/context";
import { messageOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import type { AgentInfo } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { Problem } from "../ui/Problem";
import { connectKeys, sizeOf } from "./attach";
import { font, openScreen } from "./screen";

interface Props {
  agent: AgentInfo;
  sandbox: boolean;
  onClose(): void;
}

function LoginScreen({ agent: { name }, sandbox, onClose }: Props) {
  const hub = useHub();
  const machine = addressOf(useMachine());
  const element = useRef<HTMLDivElement>(null);
  const [ended, setEnded] = useState(false);
  const [error, setError] = useState<string>();
  useEffect(() => {
    const stop = new AbortController();
    async function begin() {
      await document.fonts.load(font);
      if (stop.signal.aborted || !element.current) return;
      const { terminal } = openScreen(element.current, stop.signal, () => {});
      const offered = await hub.call("agent/login", { machine, name, sandbox, ...sizeOf(terminal) });
      if (stop.signal.aborted) return;
      const stream = hub.connection.stream(offered, {
        data: (bytes, done) => terminal.write(bytes, done),
        end: () => setEnded(true),
      });
      stop.signal.addEventListener("abort", () => stream.close());
      connectKeys(terminal, () => stream);
      terminal.focus();
    }
    begin().catch((error) => setError(messageOf(error)));
    return () => stop.abort();
  }, [hub, machine, name, sandbox]);
  if (error) return <Problem message={error} />;
  return (
    <div className="w-[820px] max-w-full space-y-3">
      <div className="isolate h-[min(460px,60vh)] rounded-lg border bg-side py-2 pl-3">
        <div ref={element} className="size-full overflow-hidden [&_.xterm-viewport]:bg-side!" />
      </div>
      <div className="flex items-center justify-between gap-3">
        <p className="text-dim">{ended ? "The login has ended." : "This is the agent’s own login."}</p>
        <Button look={ended ? "main" : "plain"} onClick={onClose}>
          {ended ? "Done" : "Stop"}
        </Button>
      </div>
    </div>
  );
}

/** Runs an agent's login on its machine. */
export function Login(props: Props) {
  const machine = useMachine();
  const title = `Log in to ${props.agent.title} ${props.sandbox ? "in the sandbox " : ""}on ${machine?.name}`;
  return (
    <Dialog wide keepsEscape title={title} onClose={props.onClose}>
      <LoginScreen {...props} />
    </Dialog>
  );
}
