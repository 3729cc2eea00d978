import { useState } from "react";
import { useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { Loading, Part } from "../ui/Part";
import { Offers } from "./Offers";

const week = 7 * 24 * 3_600_000;

/** How often a person was asked, on the machine that the page is about or else on all of the hub's. */
export function AskedShare({ stage, editable }: { stage: string | number; editable: boolean }) {
  const machine = addressOf(useMachine());
  const [since] = useState(() => new Date(Date.now() - week).toISOString());
  const [offering, setOffering] = useState(false);
  const summary = useCall("audit/summary", { machine, since }, { stage });
  const { requests = 0, asked = 0, byRule = 0, byMode = 0 } = summary.value ?? {};
  return (
    <Part
      title="How often you are asked"
      about="Of what agents requested in the last 7 days."
      action={editable && <Button onClick={() => setOffering(true)}>Offer rules…</Button>}
    >
      <Loading of={summary} />
      {summary.value && requests === 0 && <p className="text-dim">No agent has made a request.</p>}
      {requests > 0 && (
        <p className="box flex flex-wrap items-baseline gap-x-3 px-4 py-3">
          <strong className="text-xl font-semibold tabular-nums">{Math.round((100 * asked) / requests)}%</strong>
          <span>
            A person was asked about {asked} of {plural(requests, "request")}.
          </span>
          <span className="text-dim">
            Rules decided {byRule}, and modes {byMode}.
          </span>
        </p>
      )}
      {offering && <Offers onClose={() => setOffering(false)} />}
    </Part>
  );
}
