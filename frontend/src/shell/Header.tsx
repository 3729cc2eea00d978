import { Menu, X } from "lucide-react";
import { type ReactNode, useContext } from "react";
import { SessionContext } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { IconButton } from "../ui/Button";
import { PaneContext } from "../ui/pane";
import { StatusMark } from "../ui/Status";
import { useNavigation } from "./navigation";
import { closePane } from "./panes";

/** A page's title bar. In one column it also leads to the sidebar. */
export function Header({ title, children }: { title: string; children?: ReactNode }) {
  const waiting = useOverview(({ pending }) => pending.length > 0);
  const pane = useContext(PaneContext);
  const sessionId = useContext(SessionContext);
  return (
    <header className="flex h-12 shrink-0 items-center gap-3 border-b pr-3 pl-5 max-md:gap-0.5 max-md:px-1">
      <span className="relative flex md:hidden">
        <IconButton icon={Menu} label="Show sessions" onClick={() => useNavigation.setState({ sidebar: true })} />
        <span className="pointer-events-none absolute top-2 right-2">{waiting && <StatusMark status="waiting" />}</span>
      </span>
      {/* It stays the page’s heading while a panel hides the rest. */}
      <h1 className="visible truncate font-semibold max-md:mr-1.5">{title}</h1>
      {children}
      {pane && sessionId && (
        <IconButton icon={X} className="ml-auto" label={`Close ${title} here`} onClick={() => closePane(sessionId)} />
      )}
    </header>
  );
}
