import { flushSync } from "react-dom";

/**
 * Radix gives Escape to a dialog or a menu that has just opened only after a render that React puts off. Until then
 * the key would close the one beneath. So that render is made before Radix, which listens on the document, hears it.
 */
export function keepEscapeOnTop() {
  const renderLayers = () => document.dispatchEvent(new CustomEvent("dismissableLayer.update"));
  addEventListener("keydown", (event) => event.key === "Escape" && flushSync(renderLayers), { capture: true });
}
