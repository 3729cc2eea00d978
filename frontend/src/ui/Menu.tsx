import { Check, ChevronDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { Button } from "./Button";

export const menuList =
  "floating max-w-[min(320px,100vw-16px)] min-w-44 wrap-anywhere overflow-y-auto p-1 text-text outline-none";
export const menuItem =
  "flex cursor-pointer gap-2 rounded-md px-2.5 py-1.5 max-md:py-2.5 outline-none data-highlighted:bg-sel data-disabled:cursor-default data-disabled:text-dim";

export function Menu({ trigger, children }: { trigger: ReactNode; children: ReactNode }) {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>{trigger}</DropdownMenu.Trigger>
      <DropdownMenu.Content
        align="start"
        sideOffset={4}
        collisionPadding={8}
        className={`${menuList} max-h-[min(560px,var(--radix-dropdown-menu-content-available-height))]`}
      >
        {children}
      </DropdownMenu.Content>
    </DropdownMenu.Root>
  );
}

export function MenuItem(props: { onSelect(): void; children: ReactNode }) {
  return <DropdownMenu.Item className={`${menuItem} items-center`} {...props} />;
}

interface PickerProps<T> {
  label: string;
  value?: T;
  options: { id: T; name: string; description?: string; disabled?: boolean }[];
  onChange(value: NoInfer<T>): void;
  /** What the button says. */
  children: ReactNode;
}

/** A quiet button that shows a setting and opens its other values. */
export function Picker<T extends string>({ label, value, options, onChange, children }: PickerProps<T>) {
  return (
    <Menu
      trigger={
        <Button look="quiet" small title={label}>
          <span className="max-w-48 truncate">{children}</span>
          <ChevronDown className="-ml-0.5 size-3" />
        </Button>
      }
    >
      <DropdownMenu.RadioGroup value={value} aria-label={label}>
        {options.map(({ id, name, description, disabled }) => (
          <DropdownMenu.RadioItem
            key={id}
            value={id}
            disabled={disabled}
            className={menuItem}
            onSelect={() => onChange(id)}
          >
            <Check className={`mt-0.5 ${id === value ? "" : "invisible"}`} />
            <span>
              {name}
              {description && <span className="block text-xs text-dim">{description}</span>}
            </span>
          </DropdownMenu.RadioItem>
        ))}
      </DropdownMenu.RadioGroup>
    </Menu>
  );
}
