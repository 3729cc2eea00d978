import { ChevronDown, Plus, Search, X } from "lucide-react";
import { type PointerEvent, type ReactNode, useState } from "react";
import { useHub } from "../hub/context";
import type { Read } from "../hub/useCall";
import { Previews } from "../processes/Previews";
import { Processes } from "../processes/Processes";
import { RunScript, ScriptOffer } from "../processes/Script";
import type { ProcessesResult, Script } from "../protocol.gen";
import { Button, IconButton } from "../ui/Button";
import { later } from "../ui/later";
import { Problem } from "../ui/Problem";
import { complain } from "../ui/toasts";
import { hideDock, showTab, type Tab, useDock } from "./dock";
import { useShells } from "./useShells";

const TerminalView = later(async () => (await import("./TerminalView")).TerminalView);

const leastHeight = 120;

/** The upper edge, which sets the height. */
function Edge() {
  function drag({ buttons, clientY, currentTarget }: PointerEvent<HTMLElement>) {
    const bottom = currentTarget.parentElement?.getBoundingClientRect().bottom;
    if (buttons === 1 && bottom) useDock.setState({ height: Math.max(leastHeight, bottom - clientY) });
  }
  return (
    <div
      className="absolute inset-x-0 -top-1 z-10 h-2 cursor-row-resize touch-none select-none"
      onPointerDown={({ currentTarget, pointerId }) => currentTarget.setPointerCapture(pointerId)}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && drag(event)}
    />
  );
}

interface TabProps {
  chosen: boolean;
  /** A dot, with what it means. */
  mark?: { color: string; meaning: string };
  onClick(): void;
  children: ReactNode;
}

function TabButton({ chosen, mark, onClick, children }: TabProps) {
  return (
    <Button
      look="quiet"
      small
      aria-pressed={chosen}
      title={mark?.meaning}
      className="aria-pressed:font-semibold aria-pressed:text-text"
      onClick={onClick}
    >
      {mark && <span className={`size-2 rounded-full ${mark.color}`} />} {children}
    </Button>
  );
}

function markOf({ running, outcome }: Script) {
  if (running) return { color: "bg-ok", meaning: "It is running" };
  if (outcome && outcome !== "exit status 0") return { color: "bg-bad", meaning: `It has ended: ${outcome}` };
}

interface Props {
  sessionId: string;
  /** Without one, only the row of tabs shows. */
  tab?: Tab;
  hasTerminals: boolean;
  scripts: Script[];
  processes: Read<ProcessesResult>;
}

export function Dock({ sessionId, tab, hasTerminals, scripts, processes }: Props) {
  const hub = useHub();
  const height = useDock(({ height }) => height);
  const wanted = useDock(({ wanted }) => wanted === sessionId);
  const shells = useShells(sessionId, hasTerminals, tab);
  const [finding, setFinding] = useState(false);
  const shell = shells.current;
  const script = scripts.find(({ name }) => tab?.kind === "script" && name === tab.name);
  const terminalId = shell?.id ?? script?.terminalId;
  const running = processes.value?.processes ?? [];
  const stop = ({ name }: Script) => hub.call("script/stop", { sessionId, name }).catch(complain);

  return (
    <section
      aria-label="Terminals"
      style={tab && { height }}
      className="relative flex max-h-[65%] shrink-0 flex-col border-t bg-side"
    >
      {tab && <Edge />}
      <div className={`flex items-center gap-0.5 px-2.5 py-0.5 text-xs ${tab ? "border-b" : ""}`}>
        <div className="mr-auto flex min-w-0 items-center gap-0.5 overflow-x-auto">
          {shells.all.map(({ id, number, busy }) => (
            <TabButton
              key={id}
              chosen={id === shell?.id}
              mark={busy ? { color: "bg-ok", meaning: "A command is running" } : undefined}
              onClick={() => showTab(sessionId, { kind: "terminal", id })}
            >
              Terminal {number}
            </TabButton>
          ))}
          {scripts.map((one) => (
            <TabButton
              key={one.name}
              chosen={one === script}
              mark={markOf(one)}
              onClick={() => showTab(sessionId, { kind: "script", name: one.name })}
            >
              {one.name}
            </TabButton>
          ))}
          <TabButton chosen={tab?.kind === "processes"} onClick={() => showTab(sessionId, { kind: "processes" })}>
            Processes{running.length > 0 && ` ${running.length}`}
          </TabButton>
          {hasTerminals && <IconButton icon={Plus} label="New terminal" onClick={shells.open} />}
        </div>
        <Previews sessionId={sessionId} ports={running.flatMap(({ ports }) => ports)} />
        {terminalId && <IconButton icon={Search} label="Search the terminal" onClick={() => setFinding(true)} />}
        {shell && <IconButton icon={X} label="Close this terminal" onClick={() => shells.close(shell)} />}
        {script?.running && (
          <Button look="quiet" small onClick={() => stop(script)}>
            Stop {script.name}
          </Button>
        )}
        {script?.outcome && <RunScript sessionId={sessionId} script={script} />}
        {script?.outcome && <IconButton icon={X} label="Clear this output" onClick={() => stop(script)} />}
        {tab && <IconButton icon={ChevronDown} label="Hide the terminals" onClick={() => hideDock(sessionId)} />}
      </div>
      {tab?.kind === "processes" && <Processes list={processes} />}
      {script && !script.terminalId && <ScriptOffer key={script.name} sessionId={sessionId} script={script} />}
      {tab?.kind === "terminal" && shells.list.error ? (
        <div className="overflow-y-auto p-4">
          <Problem quiet message={shells.list.error} retry={shells.list.retry} />
        </div>
      ) : (
        terminalId && (
          <TerminalView
            key={terminalId}
            sessionId={sessionId}
            terminalId={terminalId}
            takesFocus={wanted && tab?.kind === "terminal" && terminalId === (tab.id ?? terminalId)}
            finding={finding}
            setFinding={setFinding}
            onLost={shells.list.reload}
          />
        )
      )}
    </section>
  );
}
