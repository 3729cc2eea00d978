import type { Listed } from "../hub/overview";

/** Puts each session under the one that it was made from, if that is in the list. Otherwise the order stays. */
export function nest(list: Listed[]) {
  const ids = new Set(list.map(({ session }) => session.id));
  const children = new Map<string | undefined, Listed[]>();
  for (const listed of list)
    children.set(listed.session.parentId, [...(children.get(listed.session.parentId) ?? []), listed]);
  const rows = new Map<string, Listed & { depth: number }>();
  function add(listed: Listed, depth: number) {
    if (rows.has(listed.session.id)) return;
    rows.set(listed.session.id, { ...listed, depth });
    for (const child of children.get(listed.session.id) ?? []) add(child, depth + 1);
  }
  for (const listed of list) if (!ids.has(listed.session.parentId ?? "")) add(listed, 0);
  // Imported files can name each other as parents.
  for (const listed of list) add(listed, 0);
  return [...rows.values()];
}
