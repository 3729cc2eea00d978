import { useState } from "react";
import { useHub, useNow } from "../hub/context";
import { type Read, useCall } from "../hub/useCall";
import type { Process, ProcessesResult } from "../protocol.gen";
import { Button } from "../ui/Button";
import { age, size } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { useAction } from "../ui/useAction";
import { Visible } from "../ui/Visible";
import { PreviewButton } from "./Previews";

const sources = { agent: "the agent", turn: "this turn", script: "a run command", terminal: "a terminal" };

function Log({ sessionId, id: processId }: Process) {
  const { value, error } = useCall("process/log", { sessionId, processId });
  if (!value) return error ? <Problem quiet message={error} /> : <Busy>Reading…</Busy>;
  return (
    // Reversed, it stays scrolled to its end.
    <div
      role="log"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: It scrolls.
      tabIndex={0}
      className="mb-2 flex max-h-40 flex-col-reverse overflow-y-auto rounded-md border bg-raised"
    >
      <pre className="px-3 py-2 font-mono whitespace-pre-wrap wrap-anywhere">{value.text || "Nothing yet."}</pre>
    </div>
  );
}

function Row({ process }: { process: Process }) {
  const { id, sessionId, pid, command, source, script, ports, memory, startedAt, hasLog } = process;
  const hub = useHub();
  const now = useNow();
  const [logShown, setLogShown] = useState(false);
  const stop = useAction(() => hub.call("process/stop", { sessionId, processId: id }));
  return (
    <li className="px-4">
      <div className="flex flex-wrap items-center gap-x-1 py-1">
        <span title={`${command}\nProcess ${pid}`} className="min-w-0 flex-1 basis-40 truncate font-mono">
          <Visible>{command}</Visible>
        </span>
        {ports.map((port) => (
          <PreviewButton key={port} sessionId={sessionId} port={port} />
        ))}
        <span className="px-2 text-dim">
          from {script ?? sources[source]} · {size(memory)} · {age(startedAt, now)}
        </span>
        <Button
          look="quiet"
          small
          aria-expanded={logShown}
          disabled={!hasLog}
          title={hasLog ? undefined : "Only whoever started it has its output"}
          onClick={() => setLogShown(!logShown)}
        >
          Log
        </Button>
        <Button small disabled={stop.busy} onClick={stop.run}>
          Stop
        </Button>
      </div>
      {stop.error && <Problem message={stop.error} />}
      {logShown && <Log {...process} />}
    </li>
  );
}

export function Processes({ list }: { list: Read<ProcessesResult> }) {
  const all = list.value?.processes;
  return (
    <div className="min-h-0 flex-1 overflow-y-auto text-xs">
      {list.error && (
        <div className="p-4">
          <Problem quiet message={list.error} retry={list.retry} />
        </div>
      )}
      {all?.length === 0 && (
        <p className="p-4 text-dim">
          Nothing is running. What the agent, a terminal or a run command starts shows here.
        </p>
      )}
      <ul aria-label="Processes" className="divide-y empty:hidden">
        {all?.map((process) => (
          <Row key={process.id} process={process} />
        ))}
      </ul>
    </div>
  );
}
