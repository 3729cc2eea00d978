import { type KeyboardEvent, type PointerEvent, type ReactNode, useState } from "react";
import { recall, remember } from "../storage";

const usual = 288;
const least = 220;
const most = 520;
const step = 16;

const within = (width: number) => Math.round(Math.min(most, Math.max(least, width)));

/** Gives the sidebar a width that can be dragged. */
export function Width({ children }: { children: ReactNode }) {
  const [width, setWidth] = useState(() => within(recall<number>("sidebarWidth") ?? usual));
  function resize(wanted: number) {
    setWidth(within(wanted));
    remember("sidebarWidth", within(wanted));
  }
  function onPointerDown(event: PointerEvent) {
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
  }
  function onKeyDown({ key }: KeyboardEvent) {
    if (key === "ArrowLeft") resize(width - step);
    if (key === "ArrowRight") resize(width + step);
  }
  return (
    <aside aria-label="Sidebar" className="relative max-w-[40vw] shrink-0 max-md:hidden" style={{ width }}>
      {children}
      <hr
        tabIndex={0}
        aria-label="Width of the sidebar"
        aria-orientation="vertical"
        aria-valuenow={width}
        aria-valuemin={least}
        aria-valuemax={most}
        className="absolute inset-y-0 -right-1 z-10 h-full w-1.5 cursor-col-resize touch-none border-0 hover:bg-accent/40"
        onPointerDown={onPointerDown}
        onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && resize(event.clientX)}
        onDoubleClick={() => resize(usual)}
        onKeyDown={onKeyDown}
      />
    </aside>
  );
}
