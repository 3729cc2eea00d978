import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Chip({ icon: Icon, title, children }: { icon?: LucideIcon; title?: string; children: ReactNode }) {
  return (
    <span
      title={title}
      className="inline-flex max-w-full items-center gap-1 rounded-[10px] border bg-raised px-2 text-xs leading-5 text-text wrap-anywhere"
    >
      {Icon && <Icon className="size-3 text-dim" />}
      {children}
    </span>
  );
}
