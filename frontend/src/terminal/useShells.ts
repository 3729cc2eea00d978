import { useEffect, useEffectEvent, useRef } from "react";
import { useHub } from "../hub/context";
import { useCall } from "../hub/useCall";
import type { Terminal } from "../protocol.gen";
import { ask } from "../shell/navigation";
import { complain } from "../ui/toasts";
import { hideDock, showTab, type Tab, useDock } from "./dock";

/** A session's shells. One is opened when they are asked for and there is none, and the dock closes with the last. */
export function useShells(sessionId: string, enabled: boolean, tab?: Tab) {
  const hub = useHub();
  const list = useCall("terminal/list", { sessionId }, { enabled });
  const all = list.value?.terminals ?? [];
  const isShown = tab?.kind === "terminal";
  const current = isShown ? (all.find(({ id }) => id === tab.id) ?? all.at(-1)) : undefined;

  async function open() {
    const { id } = await hub.call("terminal/open", { sessionId, columns: 100, rows: 12 });
    showTab(sessionId, { kind: "terminal", id });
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
  const isEmpty = isShown && list.value?.terminals.length === 0;
  const onEmpty = useEffectEvent(() => {
    if (hadOne.current || useDock.getState().wanted !== sessionId) hideDock(sessionId);
    // One that has just been opened is not in the list yet.
    else if (isShown && !tab.id) open().catch(complain);
  });
  useEffect(() => {
    if (isEmpty) onEmpty();
    hadOne.current = Boolean(current);
  }, [isEmpty, current]);

  return {
    list,
    all,
    current,
    open: () => open().catch(complain),
    close: (shell: Terminal) => close(shell).catch(complain),
  };
}
