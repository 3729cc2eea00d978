import { ChevronDown, ChevronLeft, CornerDownRight, Undo2 } from "lucide-react";
import type { Step } from "../protocol.gen";
import { icons, Outcome } from "./parts";
import { arcsOf, latest, outcomesOf, type Tried } from "./progress";

const mostLanes = 5;
const endings = new Map([
  ["end", "ends the run"],
  ["fail", "fails the run"],
]);

/**
 * A workflow from top to bottom, with an arc for each jump, and how far it has come if it is running.
 * A step lies on two rows of the grid, so that an arc can start at its middle. A third leads to the next.
 */
export function Steps({ steps, tried }: { steps: Step[]; tried?: Tried[] }) {
  const arcs = arcsOf(steps);
  const lanes = Math.min(mostLanes, Math.max(0, ...arcs.map(({ lane }) => lane)));
  return (
    <ol className="grid" style={{ gridTemplateColumns: `minmax(0, 1fr) ${"14px ".repeat(lanes)}` }}>
      {steps.map((step, at) => (
        <li key={step.name} className="contents">
          <div className="col-start-1" style={{ gridRow: `${3 * at + 1} / span 2` }}>
            <Node step={step} tried={tried} earlier={steps.slice(0, at + 1)} />
          </div>
          {at < steps.length - 1 && (
            <ChevronDown className="col-start-1 mx-auto my-px text-dim" style={{ gridRow: 3 * at + 3 }} />
          )}
          {arcs
            .filter(({ from }) => from === at)
            .map(({ outcome, to, top, bottom, lane }) => (
              <div
                key={outcome}
                className={`relative ml-1 rounded-r-lg border-[1.5px] border-l-0 border-dim ${to === at ? "my-3" : ""} ${tried && outcomesOf(step, tried).includes(outcome) ? "" : "border-dashed opacity-60"}`}
                style={{
                  gridRow: to === at ? `${3 * at + 1} / span 2` : `${3 * top + 2} / ${3 * bottom + 2}`,
                  gridColumn: `2 / span ${Math.min(lane, lanes)}`,
                }}
              >
                <ChevronLeft className={`absolute -left-1.5 text-dim ${to > at ? "-bottom-2" : "-top-2"}`} />
              </div>
            ))}
        </li>
      ))}
    </ol>
  );
}

function Node({ step, tried, earlier = [] }: { step: Step; tried?: Tried[]; earlier?: Step[] }) {
  const { name, kind, worker, parallel, on = {} } = step;
  const Icon = icons[kind];
  const question = latest(tried ?? [], `${name}?`);
  const last = latest(tried ?? [], name);
  const attempt = question?.standing === "waiting" ? question : last;
  const outcomes = tried && outcomesOf(step, tried);
  const active =
    attempt?.standing === "working" ? "border-accent" : attempt?.standing === "waiting" ? "border-need" : "";
  const note = parallel ? "together" : kind === "approval" ? "a person" : worker !== name && worker;
  return (
    <div className={`space-y-1 rounded-lg border px-2.5 py-2 ${parallel ? "bg-side" : "bg-raised"} ${active}`}>
      <div className="flex items-center gap-2">
        <Icon role="img" aria-label={kind} className="text-dim" />
        <span className="mr-auto truncate">
          <span className="font-medium">{name}</span> <span className="ml-1 text-xs text-dim">{note}</span>
        </span>
        {last && last.number > 1 && <span className="shrink-0 text-xs text-dim">attempt {last.number}</span>}
        {attempt && <Outcome attempt={attempt} />}
      </div>
      {parallel && (
        <ul className="space-y-1.5 py-1">
          {parallel.map((inner) => (
            <li key={inner.name}>
              <Node step={inner} tried={tried} />
            </li>
          ))}
        </ul>
      )}
      {Object.entries(on).map(([outcome, { goto, budget }]) => {
        const back = earlier.some(({ name }) => name === goto);
        const Arrow = back ? Undo2 : CornerDownRight;
        const used = outcomes?.filter((ended) => ended === outcome).length;
        return (
          <p key={outcome} className="flex items-center gap-2 text-xs text-dim">
            <Arrow className="mx-px size-[13px]" />
            <span className="mr-auto wrap-anywhere">
              {outcome} {endings.get(goto) ?? `goes ${back ? "back " : ""}to ${goto}`}
            </span>
            {budget && (
              <span className="shrink-0 tabular-nums">
                {used === undefined
                  ? `budget ${budget}`
                  : used > budget
                    ? `over its budget of ${budget}`
                    : `${used} of ${budget}`}
              </span>
            )}
          </p>
        );
      })}
    </div>
  );
}
