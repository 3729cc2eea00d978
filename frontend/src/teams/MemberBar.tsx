import { Users } from "lucide-react";
import { useOverview } from "../hub/hubs";
import type { Session } from "../protocol.gen";
import { href } from "../shell/navigation";
import { nameOf } from "../ui/format";
import { runOf } from "./membership";

/** Leads from a member back to its run. */
export function MemberBar({ session }: { session: Session }) {
  const id = runOf(session);
  const run = useOverview(({ sessions }) => sessions.get(id ?? "")?.session);
  if (!id) return null;
  return (
    <p className="flex items-center gap-2 border-b bg-sunk px-5 py-1.5 text-xs whitespace-nowrap text-dim">
      <Users /> A member of
      <a href={href({ page: "session", id })} className="-ml-1 truncate text-accent underline">
        {run ? nameOf(run) : "an earlier run"}
      </a>
    </p>
  );
}
