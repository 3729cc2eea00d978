import { CloudOff } from "lucide-react";
import { useCan } from "../hub/context";
import { Away } from "../machines/Away";
import { MachinePage } from "../machines/MachinePage";
import { MemoryTab } from "../memory/MemoryTab";
import { PluginsTab } from "../plugins/PluginsTab";
import { ProfilesTab } from "../profiles/ProfilesTab";
import { useUnder } from "../profiles/useProfiles";
import { theProfiles } from "../profiles/wording";
import { href } from "../shell/navigation";
import { SkillsTab } from "../skills/SkillsTab";
import { Empty } from "../ui/Problem";
import { isTab, type Tab, tabs } from "./tabs";

const contents = { memory: MemoryTab, skills: SkillsTab, plugins: PluginsTab, profiles: ProfilesTab };

/** What a machine's agents carry along, one machine at a time. */
export function LibraryPage({ tab, machineId }: { tab: Tab; machineId?: string }) {
  const Content = contents[tab];
  return (
    <MachinePage title="Library" route={{ page: tab, id: machineId }}>
      {(place) => (
        <>
          <nav aria-label="Library" className="flex shrink-0 gap-1 border-b px-2.5 py-1.5">
            {Object.keys(tabs)
              .filter(isTab)
              .map((page) => (
                <a
                  key={page}
                  href={href({ page, id: machineId })}
                  aria-current={page === tab && "page"}
                  className="row w-auto text-dim aria-[current=page]:bg-sel aria-[current=page]:text-text"
                >
                  {tabs[page]}
                </a>
              ))}
          </nav>
          {place.machine.online ? (
            <div
              key={tab + place.machine.id}
              // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it, and a viewer has few controls in it
              tabIndex={0}
              className="relative flex-1 overflow-y-auto -outline-offset-2"
            >
              <div className="column max-w-[800px] space-y-7 py-6 md:py-8">
                <Restriction />
                <Content />
              </div>
            </div>
          ) : (
            <Empty icon={CloudOff} title="Out of reach">
              <Away className="*:[svg]:hidden">Its library is kept there, and can be seen once it is back.</Away>
            </Empty>
          )}
        </>
      )}
    </MachinePage>
  );
}

function Restriction() {
  const under = useUnder();
  if (!useCan("operator") || under.length === 0) return null;
  return (
    <p className="rounded-lg bg-sunk px-4 py-2.5 text-dim">
      Here this device is under {theProfiles(under)}. It drives only sessions that are as restricted, and changes
      nothing that would reach others.
    </p>
  );
}
