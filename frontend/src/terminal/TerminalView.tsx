import { MessageSquarePlus } from "lucide-react";
import { type KeyboardEvent, useEffect, useEffectEvent, useRef, useState } from "react";
import { editDraft } from "../composer/drafts";
import { useHub } from "../hub/context";
import { openLinkOf } from "../processes/links";
import type { TerminalParams } from "../protocol.gen";
import { Button } from "../ui/Button";
import { Busy } from "../ui/Status";
import { attach } from "./attach";
import { useDock } from "./dock";
import { font, openScreen, type Screen } from "./screen";
import { guardKeys } from "./strayKeys";
import { TouchKeys } from "./TouchKeys";

interface Props extends TerminalParams {
  takesFocus: boolean;
  finding: boolean;
  setFinding(finding: boolean): void;
  /** It may have ended. */
  onLost(): void;
}

/** Puts text in a block that nothing in it can end. */
function fenced(text: string) {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}\n${text}\n${fence}\n`;
}

export function TerminalView({ sessionId, terminalId, takesFocus, finding, setFinding, onLost }: Props) {
  const hub = useHub();
  const element = useRef<HTMLDivElement>(null);
  const [screen, setScreen] = useState<Screen>();
  const [attached, setAttached] = useState<boolean>();
  const [selected, setSelected] = useState(false);
  const find = useEffectEvent(() => setFinding(true));
  const report = useEffectEvent((now: boolean) => {
    setAttached(now);
    if (!now) onLost();
  });

  useEffect(() => {
    const stop = new AbortController();
    function begin() {
      if (stop.signal.aborted || !element.current) return;
      const opened = openScreen(element.current, stop.signal, find, (address) => openLinkOf(hub, sessionId, address));
      guardKeys(element.current, stop.signal);
      opened.terminal.onSelectionChange(() => setSelected(opened.terminal.hasSelection()));
      attach(hub, { sessionId, terminalId }, opened.terminal, stop.signal, report);
      setScreen(opened);
    }
    // A character is measured only once.
    document.fonts.load(font).then(begin, begin);
    return () => stop.abort();
  }, [hub, sessionId, terminalId]);

  useEffect(() => {
    if (!takesFocus || !attached) return;
    screen?.terminal.focus();
    useDock.setState({ wanted: undefined });
  }, [takesFocus, attached, screen]);

  function quote({ terminal }: Screen) {
    const block = fenced(terminal.getSelection().trimEnd());
    editDraft(sessionId, ({ text }) => ({ text: text ? `${text}\n\n${block}` : block }));
    terminal.clearSelection();
  }

  function onFindKey({ key, shiftKey, currentTarget }: KeyboardEvent<HTMLInputElement>) {
    if (key === "Enter") screen?.search[shiftKey ? "findNext" : "findPrevious"](currentTarget.value);
    if (key === "Escape") screen?.terminal.focus();
  }

  return (
    <>
      <div className="relative isolate min-h-0 flex-1 py-2 pl-4">
        <div
          ref={element}
          data-terminal
          className="size-full overflow-hidden [&_.xterm-dim]:text-dim! [&_.xterm-viewport]:bg-side!"
        />
        <div className="absolute top-2 right-5 z-20 flex items-center gap-2">
          {attached === false && (
            <div className="rounded-md border bg-raised px-2 py-1 text-xs">
              <Busy>Out of reach. Keys are not sent.</Busy>
            </div>
          )}
          {finding && (
            <input
              // biome-ignore lint/a11y/noAutofocus: It appears when it is asked for.
              autoFocus
              aria-label="Find in the terminal"
              placeholder="Find"
              className="h-7 w-44 rounded-md border bg-raised px-2"
              onChange={({ target }) => screen?.search.findPrevious(target.value, { incremental: true })}
              onKeyDown={onFindKey}
              onBlur={() => setFinding(false)}
            />
          )}
          {selected && screen && (
            <Button small onClick={() => quote(screen)}>
              <MessageSquarePlus /> Add to the message
            </Button>
          )}
        </div>
      </div>
      <TouchKeys screen={screen?.terminal} />
    </>
  );
}
