import "@xterm/xterm/css/xterm.css";
import { FitAddon } from "@xterm/addon-fit";
import { SearchAddon } from "@xterm/addon-search";
import { WebLinksAddon } from "@xterm/addon-web-links";
import { Terminal } from "@xterm/xterm";
import { openLink } from "../native";
import { ask } from "../shell/navigation";
import { complain } from "../ui/toasts";
import { isDockKey } from "./dock";
import { currentTheme } from "./theme";

export interface Screen {
  terminal: Terminal;
  search: SearchAddon;
}

export const font = '12.5px "JetBrains Mono"';

type Open = (address: string) => Promise<void>;

/** A program's own link can show any text, so its address is shown first. */
function offerLink(address: string, open: Open) {
  if (!/^https?:\/\//i.test(address)) return;
  ask({ title: "Open this link?", consequence: address, action: "Open", run: () => open(address) });
}

/** Reports whether a key is for the shell. */
function handleKey(terminal: Terminal, event: KeyboardEvent, find: () => void) {
  if (isDockKey(event)) return false;
  const key = event.key.toLowerCase();
  const isCommand = event.metaKey || (event.ctrlKey && event.shiftKey);
  if (!isCommand || !["c", "v", "f"].includes(key)) return true;
  // The browser pastes by itself.
  if (key === "v" || event.type !== "keydown") return false;
  event.preventDefault();
  event.stopPropagation();
  if (key === "f") find();
  else if (terminal.hasSelection()) document.execCommand("copy");
  return false;
}

/** Fills an element with an empty terminal, until `signal` ends. */
export function openScreen(element: HTMLElement, signal: AbortSignal, find: () => void, open: Open = openLink): Screen {
  const terminal = new Terminal({
    fontFamily: '"JetBrains Mono", ui-monospace, monospace',
    fontSize: 12.5,
    lineHeight: 1.15,
    scrollback: 5000,
    minimumContrastRatio: 4.5,
    theme: currentTheme(),
    linkHandler: { activate: (_, address) => offerLink(address, open) },
  });
  const fit = new FitAddon();
  const search = new SearchAddon();
  terminal.loadAddon(fit);
  terminal.loadAddon(search);
  terminal.loadAddon(new WebLinksAddon((_, address) => void open(address).catch(complain)));
  terminal.attachCustomKeyEventHandler((event) => handleKey(terminal, event, find));
  terminal.open(element);
  fit.fit();
  const sizes = new ResizeObserver(() => fit.fit());
  sizes.observe(element);
  const repaint = () => {
    terminal.options.theme = currentTheme();
  };
  matchMedia("(prefers-color-scheme: dark)").addEventListener("change", repaint, { signal });
  signal.addEventListener("abort", () => {
    sizes.disconnect();
    terminal.dispose();
  });
  return { terminal, search };
}
