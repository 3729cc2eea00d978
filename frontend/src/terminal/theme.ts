import type { ITheme } from "@xterm/xterm";

/** The page's colours of the moment. */
export function currentTheme(): ITheme {
  const style = getComputedStyle(document.documentElement);
  const color = (name: string) => style.getPropertyValue(`--color-${name}`).trim();
  return {
    background: color("side"),
    foreground: color("text"),
    cursor: color("text"),
    cursorAccent: color("side"),
    selectionBackground: `${color("accent")}55`,
    red: color("bad"),
    green: color("ok"),
    yellow: color("need"),
    blue: color("accent"),
    magenta: color("violet"),
  };
}
