import { Inbox, Keyboard, Library, Plus, Search, Settings, Trash2, Users, X } from "lucide-react";
import type { ReactNode } from "react";
import { loadOlder, useOverview } from "../hub/hubs";
import { hasOlder, workplaces } from "../hub/overview";
import { isTab } from "../library/tabs";
import { DeviceProfiles } from "../profiles/Restricted";
import { isSection } from "../settings/sections";
import { hideSidebar, href, show, useNavigation } from "../shell/navigation";
import { teamPlaces } from "../teams/membership";
import { IconButton, Kbd } from "../ui/Button";
import { Drawer } from "../ui/Dialog";
import { modifier } from "../ui/keys";
import { complain } from "../ui/toasts";
import { MachineGroup } from "./MachineGroup";
import { Today } from "./Today";

const foot = "relative w-auto gap-1 px-1.5";

export function Sidebar() {
  const drawer = useNavigation((state) => state.sidebar);
  return (
    <>
      <div className="w-[252px] shrink-0 max-md:hidden">
        <Sessions />
      </div>
      {drawer && (
        <Drawer title="Sessions" onClose={hideSidebar}>
          <Sessions />
        </Drawer>
      )}
    </>
  );
}

function Sessions() {
  const overview = useOverview();
  const { places, pending, withNews } = overview;
  const waiting = pending.length + withNews.length;
  const noticed = overview.hubs.some(({ state }) => state.machines.some(({ notice }) => notice));
  return (
    <nav aria-label="Sessions" className="flex h-full flex-col border-r bg-side">
      <div className="flex h-12 shrink-0 items-center pr-2.5 pl-[18px]">
        <span className="mr-auto font-semibold">Switchboard</span>
        <IconButton
          icon={Keyboard}
          label="Keyboard shortcuts"
          className="max-md:hidden"
          onClick={() => show({ kind: "help" })}
        />
        {teamPlaces(overview).length > 0 && (
          <IconButton icon={Users} label="New team run" onClick={() => show({ kind: "team" })} />
        )}
        {workplaces(overview).length > 0 && (
          <IconButton icon={Plus} label="New session" onClick={() => show({ kind: "new" })} />
        )}
        <IconButton icon={X} label="Hide sessions" className="md:hidden" onClick={hideSidebar} />
      </div>
      <div className="px-2">
        <button type="button" className="row text-dim" onClick={() => show({ kind: "palette" })}>
          <Search /> Search
          <span aria-hidden className="ml-auto flex max-md:hidden">
            <Kbd>{modifier} K</Kbd>
          </span>
        </button>
        <PageLink page="inbox">
          <Inbox className="text-dim" /> Inbox
          {waiting > 0 && (
            <span className="ml-auto rounded-full bg-need-bg px-2 text-xs leading-5 font-semibold text-need">
              {waiting}
            </span>
          )}
        </PageLink>
        <PageLink page="memory">
          <Library className="text-dim" /> Library
        </PageLink>
      </div>
      <div className="min-h-0 flex-1 overflow-y-auto px-2 pb-2">
        {places.map((place) => (
          <MachineGroup key={place.machine.id} place={place} />
        ))}
        {hasOlder(overview) && (
          <button type="button" className="row mt-1 text-xs text-dim" onClick={() => loadOlder().catch(complain)}>
            Show older sessions
          </button>
        )}
      </div>
      <DeviceProfiles />
      <div className="flex items-center gap-2 border-t pt-1.5 pr-2 pl-3.5 text-xs text-dim">
        <Today />
        <PageLink page="trash" className={foot}>
          <Trash2 /> Trash
        </PageLink>
      </div>
      <div className="flex items-center justify-between px-2 pb-2 text-xs text-dim">
        <PageLink page="settings" className={foot}>
          <Settings /> Settings
          {noticed && (
            <span
              role="img"
              aria-label="with a notice"
              className="absolute top-1 right-0 size-1.5 rounded-full bg-need"
            />
          )}
        </PageLink>
      </div>
    </nav>
  );
}

interface LinkProps {
  page: "inbox" | "memory" | "trash" | "settings";
  className?: string;
  children: ReactNode;
}

function PageLink({ page, className = "", children }: LinkProps) {
  const current = useNavigation(
    ({ route }) =>
      route.page === page || (isTab(page) && isTab(route.page)) || (isSection(page) && isSection(route.page)),
  );
  return (
    <a
      href={href({ page })}
      aria-current={current && "page"}
      className={`row aria-[current=page]:bg-sel ${className}`}
      onClick={hideSidebar}
    >
      {children}
    </a>
  );
}
