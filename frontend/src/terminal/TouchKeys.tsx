import type { Terminal } from "@xterm/xterm";
import { Button } from "../ui/Button";

/** A program may have asked for the arrows in another form. */
const arrow = (letter: string) => (screen: Terminal) =>
  `\x1b${screen.modes.applicationCursorKeysMode ? "O" : "["}${letter}`;

const keys = [
  { label: "Ctrl C", text: () => "\x03" },
  { label: "Esc", text: () => "\x1b" },
  { label: "Tab", text: () => "\t" },
  { label: "←", name: "Left", text: arrow("D") },
  { label: "↓", name: "Down", text: arrow("B") },
  { label: "↑", name: "Up", text: arrow("A") },
  { label: "→", name: "Right", text: arrow("C") },
];

/**
 * The keys that a touch screen's keyboard lacks. They leave the focus in the terminal, so that the keyboard stays.
 * They take their room before the screen opens, so that it opens at its final size.
 */
export function TouchKeys({ screen }: { screen: Terminal | undefined }) {
  return (
    <div className="hidden shrink-0 gap-1.5 overflow-x-auto px-3 pb-2 pointer-coarse:flex">
      {keys.map(({ label, name, text }) => (
        <Button
          key={label}
          small
          aria-label={name}
          onMouseDown={(event) => event.preventDefault()}
          onClick={() => screen?.input(text(screen))}
        >
          {label}
        </Button>
      ))}
    </div>
  );
}
