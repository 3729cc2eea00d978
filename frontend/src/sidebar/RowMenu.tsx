import { ListChecks, X } from "lucide-react";
import { ContextMenu } from "radix-ui";
import { type ReactNode, type SyntheticEvent, useState } from "react";
import { useOverview } from "../hub/hubs";
import type { Action } from "../shell/action";
import { Button, IconButton } from "../ui/Button";
import { Menu, MenuItem, menuItem, menuList } from "../ui/Menu";
import { complain } from "../ui/toasts";
import { rowActions } from "./actions";
import { sessionAt } from "./choosing";
import { select, toggleSelected, useView } from "./view";

function useListed(ids: string[]) {
  const sessions = useOverview((overview) => overview.sessions);
  return ids.flatMap((id) => sessions.get(id) ?? []);
}

function choose({ run }: Action) {
  Promise.resolve(run()).catch(complain);
  select([]);
}

/** The menu of the row that is pointed at, or of the whole selection if that row is in it. */
export function RowMenu({ children }: { children: ReactNode }) {
  const [id, setId] = useState<string>();
  function aim(event: SyntheticEvent) {
    const found = sessionAt(event.target);
    if (found) setId(found);
    else if (event.type === "contextmenu") event.preventDefault();
  }
  return (
    <ContextMenu.Root modal={false}>
      <ContextMenu.Trigger asChild onContextMenu={aim} onPointerDown={(event) => setId(sessionAt(event.target))}>
        {children}
      </ContextMenu.Trigger>
      {id && (
        <ContextMenu.Content collisionPadding={8} className={menuList}>
          <Items id={id} />
        </ContextMenu.Content>
      )}
    </ContextMenu.Root>
  );
}

function Items({ id }: { id: string }) {
  const selected = useView((view) => view.selected);
  const isSelected = selected.includes(id);
  const chosen = useListed(isSelected ? selected : [id]);
  const item = `${menuItem} items-center`;
  return (
    <>
      {chosen.length > 1 && (
        <ContextMenu.Label className="px-2.5 py-1 text-xs text-dim">{chosen.length} selected</ContextMenu.Label>
      )}
      {rowActions(chosen).map((action) => (
        <ContextMenu.Item key={action.name} className={item} onSelect={() => choose(action)}>
          {action.icon && <action.icon />} {action.name}
        </ContextMenu.Item>
      ))}
      <ContextMenu.Item className={item} onSelect={() => toggleSelected(id)}>
        <ListChecks /> {isSelected ? "Deselect" : "Select"}
      </ContextMenu.Item>
    </>
  );
}

/** It lies over the foot of the sidebar, so that no row moves for it. */
export function Selection() {
  const chosen = useListed(useView((view) => view.selected));
  if (chosen.length === 0) return null;
  const actions = rowActions(chosen);
  return (
    <div className="absolute inset-x-0 bottom-0 z-10 flex min-h-12 items-center gap-1 border-t border-r bg-raised px-3">
      <span role="status" className="mr-auto">
        {chosen.length} selected
      </span>
      {actions.length > 0 && (
        <Menu trigger={<Button small>Actions</Button>}>
          {actions.map((action) => (
            <MenuItem key={action.name} onSelect={() => choose(action)}>
              {action.icon && <action.icon />} {action.name}
            </MenuItem>
          ))}
        </Menu>
      )}
      <IconButton icon={X} label="Clear the selection" onClick={() => select([])} />
    </div>
  );
}
