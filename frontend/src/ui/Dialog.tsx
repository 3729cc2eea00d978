import { X } from "lucide-react";
import { Dialog as Radix } from "radix-ui";
import { type ReactNode, useState } from "react";
import { IconButton } from "./Button";

interface Props {
  title: string;
  /** Leaves out the title bar and the padding. */
  bare?: boolean;
  wide?: boolean;
  /** Leaves that key to what is inside. */
  keepsEscape?: boolean;
  onClose(): void;
  children: ReactNode;
}

/** Slides over the page from the left, where there is room for only one column. */
export function Drawer({ title, onClose, children }: Pick<Props, "title" | "onClose" | "children">) {
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-30 bg-veil" />
        <Radix.Content
          aria-describedby={undefined}
          className="fixed inset-y-0 left-0 z-30 w-[min(330px,88vw)] shadow-xl outline-none"
        >
          <Radix.Title className="sr-only">{title}</Radix.Title>
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

export function Dialog({ title, bare, wide, keepsEscape, onClose, children }: Props) {
  const [opener] = useState(document.activeElement);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-30 flex items-start justify-center overflow-y-auto bg-veil p-3 md:pt-[9vh]">
          <Radix.Content
            aria-describedby={undefined}
            className={`floating relative max-w-full outline-none ${wide ? "" : "w-[560px]"} ${bare ? "overflow-hidden" : "p-5"}`}
            onEscapeKeyDown={(event) => keepsEscape && event.preventDefault()}
            onOpenAutoFocus={(event) => {
              // The focus would go to the first of a group of choices, and make that one look chosen too.
              const first = (event.target as HTMLElement).querySelector("input, textarea, select, button");
              const chosen = first?.closest("fieldset")?.querySelector<HTMLElement>(":checked");
              if (!chosen) return;
              event.preventDefault();
              chosen.focus();
            }}
            onCloseAutoFocus={(event) => {
              event.preventDefault();
              if (document.activeElement === document.body && opener instanceof HTMLElement) opener.focus();
            }}
          >
            <Radix.Title className={bare ? "sr-only" : "mb-4 truncate pr-8 text-base font-semibold"}>
              {title}
            </Radix.Title>
            {children}
            {!bare && <IconButton icon={X} label="Close" className="absolute top-4 right-4" onClick={onClose} />}
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}
