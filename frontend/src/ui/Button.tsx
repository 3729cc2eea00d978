import type { LucideIcon } from "lucide-react";
import type { ComponentProps, ReactNode } from "react";

const looks = {
  main: "border-transparent bg-accent text-on-accent enabled:hover:brightness-110",
  danger: "border-transparent bg-bad text-on-accent enabled:hover:brightness-110",
  plain: "bg-raised enabled:hover:bg-sel",
  quiet: "border-transparent font-normal text-dim enabled:hover:bg-sel enabled:hover:text-text",
};

interface Props extends ComponentProps<"button"> {
  look?: keyof typeof looks;
  small?: boolean;
  /** The key that does the same. */
  hint?: string;
}

export function Button({ look = "plain", small, hint, className = "", children, ...rest }: Props) {
  const size = small ? "h-7 px-2 max-md:h-10 max-md:min-w-10" : "h-[34px] px-3 max-md:h-10";
  return (
    <button
      type="button"
      className={`inline-flex shrink-0 items-center justify-center gap-1.5 rounded-md border whitespace-nowrap outline-offset-1 disabled:cursor-default disabled:opacity-50 ${look === "quiet" ? "" : "font-medium"} ${size} ${looks[look]} ${className}`}
      {...rest}
    >
      {children}
      {hint && (
        <span aria-hidden className="ml-0.5 flex max-md:hidden">
          <Kbd>{hint}</Kbd>
        </span>
      )}
    </button>
  );
}

export function IconButton({
  icon: Icon,
  label,
  className = "",
  ...rest
}: Props & { icon: LucideIcon; label: string }) {
  return (
    <Button
      look="quiet"
      small
      aria-label={label}
      title={label}
      className={`w-7 px-0! aria-pressed:bg-sel aria-pressed:text-text ${className}`}
      {...rest}
    >
      <Icon />
    </Button>
  );
}

export function Kbd({ children }: { children: ReactNode }) {
  return (
    <kbd className="rounded border border-current/40 px-[5px] font-sans text-[10.5px] leading-4 font-normal">
      {children}
    </kbd>
  );
}
