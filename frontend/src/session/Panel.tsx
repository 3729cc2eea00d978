import { X } from "lucide-react";
import type { ReactNode } from "react";
import { useNavigation } from "../shell/navigation";
import { IconButton } from "../ui/Button";

const sizes = {
  narrow: "md:w-[290px] md:border-l",
  wide: "md:w-[420px] md:border-l",
  widest: "md:w-[560px] md:max-w-full md:border-l lg:w-1/2",
  whole: "absolute inset-0 z-10",
};

interface Props {
  title: string;
  size?: keyof typeof sizes;
  /** What follows the title. */
  tools?: ReactNode;
  children: ReactNode;
}

/** Stands to the right of a session, or over it where there is no room. */
export function Panel({ title, size = "narrow", tools, children }: Props) {
  return (
    <section
      aria-label={title}
      data-size={size}
      className={`flex shrink-0 flex-col bg-bg max-lg:absolute max-lg:inset-y-0 max-lg:right-0 max-lg:z-10 max-lg:shadow-xl max-md:left-0 ${sizes[size]}`}
    >
      <div className="flex h-12 shrink-0 items-center justify-between border-b pr-3 pl-4">
        <h2 className="mr-2 font-semibold">{title}</h2>
        {tools}
        <IconButton
          icon={X}
          label={`Hide ${title.toLowerCase()}`}
          onClick={() => useNavigation.setState({ panel: undefined })}
        />
      </div>
      {children}
    </section>
  );
}
