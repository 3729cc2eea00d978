import { CalendarClock, Inbox, Keyboard, Library, Plus, Search, Settings, Trash2, Users, X } from "lucide-react";
import type { ReactNode } from "react";
import { useOverview } from "../hub/hubs";
import { workplaces } from "../hub/overview";
import { isTab } from "../library/tabs";
import { DeviceProfiles } from "../profiles/Restricted";
import { isSection } from "../settings/sections";
import { hideSidebar, href, show, showPalette, useNavigation } from "../shell/navigation";
import { teamPlaces } from "../teams/membership";
import { IconButton, Kbd } from "../ui/Button";
import { Drawer } from "../ui/Dialog";
import { modifier } from "../ui/keys";
import { Selection } from "./RowMenu";
import { SessionList } from "./SessionList";
import { Today } from "./Today";
import { Width } from "./Width";

const foot = "relative w-auto gap-1 px-1.5";

export function Sidebar() {
  const drawer = useNavigation((state) => state.sidebar);
  return (
    <>
      <Width>
        <Sessions />
      </Width>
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
  const { pending, withNews } = overview;
  const waiting = pending.length + withNews.length;
  const noticed = overview.hubs.some(({ state }) => state.machines.some(({ notice }) => notice));
  return (
    <nav aria-label="Sessions" className="relative flex h-full flex-col border-r bg-side">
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
        <button type="button" className="row text-dim" onClick={() => showPalette()}>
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
      <SessionList />
      <DeviceProfiles />
      <div className="flex items-center gap-0.5 border-t py-1.5 pr-2 pl-[18px] text-xs text-dim">
        <Today />
        <PageLink page="schedules" className={foot}>
          <CalendarClock /> <span className="sr-only">Schedules</span>
        </PageLink>
        <PageLink page="trash" className={foot}>
          <Trash2 /> <span className="sr-only">Trash</span>
        </PageLink>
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
      <Selection />
    </nav>
  );
}

interface LinkProps {
  page: "inbox" | "memory" | "schedules" | "trash" | "settings";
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
