import { useShallow } from "zustand/shallow";
import { useOverview } from "../hub/hubs";
import { countWorking, type Overview, restingStage } from "../hub/overview";
import { useRead } from "../hub/useCall";
import { cost, notional } from "../ui/format";
import { divide } from "./shares";

const reachable = ({ hubs }: Overview) =>
  hubs.flatMap(({ hub, state: { link, loaded } }) => (loaded && link.state === "open" ? hub : []));

/** How many sessions are working, and what agents have reported spending since midnight. */
export function Today() {
  const working = useOverview(countWorking);
  const hubs = useOverview(useShallow(reachable));
  const stage = useOverview(restingStage);
  async function read() {
    const since = new Date(new Date().setHours(0, 0, 0, 0)).toISOString();
    const { shares, machines } = divide(hubs.map((hub) => ({ hub, machines: hub.store.getState().machines })));
    const answers = await Promise.all(shares.map(({ hub, except }) => hub.call("cost/get", { since, except })));
    const costs = answers.flatMap((answer) => answer.costs);
    const total = (notional: boolean) => {
      const sums = new Map<string, number>();
      for (const one of costs)
        if (one.notional === notional) sums.set(one.currency, (sums.get(one.currency) ?? 0) + one.amount);
      return [...sums]
        .flatMap(([currency, sum]) => cost({ cost: sum, currency: currency || undefined }) ?? [])
        .join(" + ");
    };
    return {
      billed: total(false),
      unbilled: total(true),
      machines,
    };
  }
  const { value } = useRead("cost/get", ["today"], read, { hubs, stage });
  const { billed, unbilled, machines = [] } = value ?? {};
  const spent = [billed, unbilled && `${unbilled} notional`].filter(Boolean).join(" + ");
  return (
    <p className="min-w-0 flex-1">
      {working > 0 && `${working} working${spent && " · "}`}
      {spent && (
        <span className="inline-block" title={`As agents on ${machines.join(", ")} report it. ${unbilled && notional}`}>
          {spent} today
        </span>
      )}
    </p>
  );
}
