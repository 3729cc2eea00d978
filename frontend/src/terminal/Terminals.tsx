import { ChevronDown, Plus, Search, X } from "lucide-react";
import { type PointerEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { useHub } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { Terminal } from "../protocol.gen";
import { ask } from "../shell/navigation";
import { Button, IconButton } from "../ui/Button";
import { Problem } from "../ui/Problem";
import { complain } from "../ui/toasts";
import { hideDock, useDock } from "./dock";
import { TerminalView } from "./TerminalView";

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

export function Terminals({ sessionId }: { sessionId: string }) {
  const hub = useHub();
  const height = useDock(({ height }) => height);
  const wanted = useDock(({ wanted }) => wanted === sessionId);
  const list = useCall("terminal/list", { sessionId });
  const [chosenId, setChosenId] = useState<string>();
  const [finding, setFinding] = useState(false);
  const all = list.value?.terminals;
  const current = all?.find(({ id }) => id === chosenId) ?? all?.at(-1);

  function choose(id: string) {
    setChosenId(id);
    useDock.setState({ wanted: sessionId });
  }

  async function open() {
    const { id } = await hub.call("terminal/open", { sessionId, columns: 100, rows: 12 });
    choose(id);
  }

  async function close({ id, number }: Terminal) {
    const run = () => hub.call("terminal/close", { sessionId, terminalId: id });
    const { terminals } = await hub.call("terminal/list", { sessionId });
    if (!terminals.some((now) => now.id === id && now.busy)) return run();
    ask({
      title: `Close terminal ${number}?`,
      consequence: "The command that runs in it ends.",
      action: "End it",
      run,
    });
  }

  const hadOne = useRef(false);
  const isEmpty = all?.length === 0;
  const onEmpty = useEffectEvent(() => {
    if (wanted && !hadOne.current) open().catch(complain);
    else hideDock(sessionId);
  });
  useEffect(() => {
    if (isEmpty) onEmpty();
    hadOne.current ||= Boolean(current);
  }, [isEmpty, current]);

  return (
    <section
      aria-label="Terminals"
      style={{ height }}
      className="relative flex max-h-[65%] shrink-0 flex-col border-t bg-side"
    >
      <Edge />
      <div className="flex items-center gap-0.5 border-b px-2.5 py-0.5 text-xs">
        <div className="flex min-w-0 gap-0.5 overflow-x-auto">
          {all?.map(({ id, number, busy }) => (
            <Button
              key={id}
              look="quiet"
              small
              aria-pressed={id === current?.id}
              title={busy ? "A command is running" : undefined}
              className="aria-pressed:font-semibold aria-pressed:text-text"
              onClick={() => choose(id)}
            >
              {busy && <span className="size-2 rounded-full bg-ok" />} Terminal {number}
            </Button>
          ))}
        </div>
        <IconButton icon={Plus} label="New terminal" className="mr-auto" onClick={() => open().catch(complain)} />
        {current && (
          <>
            <IconButton icon={Search} label="Search the terminal" onClick={() => setFinding(true)} />
            <IconButton icon={X} label="Close this terminal" onClick={() => close(current).catch(complain)} />
          </>
        )}
        <IconButton icon={ChevronDown} label="Hide the terminals" onClick={() => hideDock(sessionId)} />
      </div>
      {list.error ? (
        <div className="overflow-y-auto p-4">
          <Problem quiet message={list.error} retry={list.retry} />
        </div>
      ) : (
        current && (
          <TerminalView
            key={current.id}
            sessionId={sessionId}
            terminalId={current.id}
            takesFocus={wanted && current.id === (chosenId ?? current.id)}
            finding={finding}
            setFinding={setFinding}
            onLost={list.reload}
          />
        )
      )}
    </section>
  );
}
