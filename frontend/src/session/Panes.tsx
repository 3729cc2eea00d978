import { useEffect, useRef } from "react";
import { Boundary } from "../shell/Boundary";
import { focusOther, useBeside, usePanes } from "../shell/panes";
import { PaneContext } from "../ui/pane";
import { Located } from "./Located";
import { SessionPage } from "./SessionPage";

/** The open session, and any that is beside it. */
export function Panes({ id }: { id: string }) {
  const besideId = useBeside();
  const isLeft = usePanes(({ other }) => other?.side === "left");
  const ids = !besideId ? [id] : isLeft ? [besideId, id] : [id, besideId];
  const root = useRef<HTMLDivElement>(null);
  // A panel may cover the composer that would have taken the focus.
  useEffect(() => {
    if (besideId && document.activeElement?.closest("[data-pane=other]"))
      root.current?.querySelector<HTMLElement>("[data-pane=focused]")?.focus();
  }, [besideId]);
  return (
    <div ref={root} className="flex min-h-0 flex-1 divide-x">
      {ids.map((one) => {
        const pane = !besideId ? undefined : one === id ? "focused" : "other";
        const take = pane === "other" ? focusOther : undefined;
        return (
          <div
            key={one}
            data-pane={pane}
            tabIndex={pane && -1}
            className="flex min-w-0 flex-1 flex-col outline-none"
            onPointerDownCapture={take}
            onFocusCapture={take}
            onDragEnterCapture={take}
          >
            <PaneContext value={pane}>
              <Boundary>
                <Located id={one}>
                  <SessionPage id={one} />
                </Located>
              </Boundary>
            </PaneContext>
          </div>
        );
      })}
    </div>
  );
}
