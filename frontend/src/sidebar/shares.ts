import type { Machine } from "../protocol.gen";

type Named = Pick<Machine, "id" | "name" | "local">;

/** Gives each machine to one hub, so that no cost counts twice. A machine's own hub comes first, since it sees all its sessions. */
export function divide<Hub>(hubs: { hub: Hub; machines: Named[] }[]) {
  const owners = new Map<string, { hub: Hub; name: string }>();
  for (const { hub, machines } of hubs) {
    for (const { id, name, local } of machines) if (local || !owners.has(id)) owners.set(id, { hub, name });
  }
  const shares = hubs.flatMap(({ hub, machines }) => {
    const except = machines.filter(({ id }) => owners.get(id)?.hub !== hub).map(({ id }) => id);
    if (except.length === 0) return { hub, except: undefined };
    return except.length < machines.length ? { hub, except } : [];
  });
  return { shares, machines: [...owners.values()].map(({ name }) => name) };
}
