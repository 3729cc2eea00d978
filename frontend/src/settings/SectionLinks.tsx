import { useOverview } from "../hub/hubs";
import { href } from "../shell/navigation";
import { isSection, type Section, sections } from "./sections";

const isOfOneMachine = (section: Section) => section !== "machines" && section !== "notifications";

/** The chosen machine stays chosen from one section to the next. */
export function SectionLinks({ section, id }: { section: Section; id?: string }) {
  const noticed = useOverview(({ hubs }) => hubs.some(({ state }) => state.machines.some(({ notice }) => notice)));
  const machineId = isOfOneMachine(section) ? id : undefined;
  return (
    <nav
      aria-label="Settings"
      className="flex shrink-0 gap-x-1 gap-y-0.5 px-2 max-lg:flex-wrap max-lg:border-b max-lg:py-1.5 lg:w-44 lg:flex-col lg:border-r"
    >
      <p className="flex h-12 items-center px-2.5 font-semibold max-lg:hidden">Settings</p>
      {Object.keys(sections)
        .filter(isSection)
        .map((page) => (
          <a
            key={page}
            href={href({ page, id: isOfOneMachine(page) ? machineId : undefined })}
            aria-current={page === section && "page"}
            className="row text-dim aria-[current=page]:bg-sel aria-[current=page]:text-text max-lg:w-auto"
          >
            {sections[page]}
            {page === "machines" && noticed && (
              <span role="img" aria-label="with a notice" className="size-1.5 rounded-full bg-need" />
            )}
          </a>
        ))}
    </nav>
  );
}
