import { ChevronRight } from "lucide-react";
import { href, type Route } from "../shell/navigation";
import { Part } from "../ui/Part";

export function Elsewhere({ machineId }: { machineId?: string }) {
  const pages: [string, string, Route][] = [
    ["Rules", "What agents may do without asking, and what they may never do.", { page: "rules", id: machineId }],
    ["Profiles", "Named limits on a session, a device or a hub.", { page: "profiles", id: machineId }],
    ["Worktrees", "The checkouts that were made for sessions.", { page: "worktrees" }],
    ["Deleted sessions", "Restore them from the trash, or empty it.", { page: "trash" }],
  ];
  return (
    <Part title="More" about="These have pages of their own.">
      <ul className="box divide-y">
        {pages.map(([name, about, route]) => (
          <li key={name}>
            <a href={href(route)} className="flex items-center gap-3 px-4 py-2.5 -outline-offset-2 hover:bg-sel">
              <span className="min-w-0 flex-1 font-medium">
                {name} <span className="block text-xs font-normal text-dim">{about}</span>
              </span>
              <ChevronRight className="text-dim" />
            </a>
          </li>
        ))}
      </ul>
    </Part>
  );
}
