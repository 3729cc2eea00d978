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
  return (
    <div className="flex min-h-0 flex-1 divide-x">
      {ids.map((one) => {
        const pane = !besideId ? undefined : one === id ? "focused" : "other";
        const take = pane === "other" ? focusOther : undefined;
        return (
          <div
            key={one}
            data-pane={pane}
            className="flex min-w-0 flex-1 flex-col"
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
