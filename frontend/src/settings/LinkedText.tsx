import { useContext } from "react";
import { MachineContext } from "../hub/machineContext";
import { dismiss, href } from "../shell/navigation";
import { isSection, sections } from "./sections";

const mention = new RegExp(`\\b((?:${Object.values(sections).join("|")}) in Settings)\\b`);

/** Text in which a mention such as "Models in Settings" leads there, for the machine that it is about. */
export function LinkedText({ children }: { children: string }) {
  const machineId = useContext(MachineContext);
  return children.split(mention).map((part, at) => {
    const page = Object.keys(sections)
      .filter(isSection)
      .find((page) => part === `${sections[page]} in Settings`);
    if (!page) return part;
    const route = { page, id: page === "machines" ? undefined : machineId };
    return (
      <a key={at} href={href(route)} className="text-accent underline" onClick={dismiss}>
        {part}
      </a>
    );
  });
}
