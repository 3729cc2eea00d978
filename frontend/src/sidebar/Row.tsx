import { AlarmClock, ArrowRightLeft, CirclePause, CornerDownRight, Hourglass, Users } from "lucide-react";
import { memo } from "react";
import type { Session } from "../protocol.gen";
import { PullMark } from "../pulls/Marks";
import { href } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { plural } from "../ui/format";
import { conditionOf, StatusMark, statusWords } from "../ui/Status";
import { reveal } from "../ui/text";

interface Props {
  session: Session;
  name: string;
  depth: number;
  /** The second line. */
  about: string;
  age: string;
  /** Whether it has the focus of the page, or is the one beside that. */
  shown?: "page" | "true";
  selected: boolean;
  /** Whether Tab stops here. The arrow keys reach the others. */
  tabbed: boolean;
  unread: boolean;
  silent: boolean;
  stale: boolean;
  needs: boolean;
  /** Set if it is offered to be archived. */
  onArchive?(id: string): void;
}

/** Every row has this height, so that none moves when another changes. */
export const rowHeight = "h-[46px] max-md:h-[52px]";

const compact = new Intl.NumberFormat("en", { notation: "compact" });

function DiffSize({ session }: { session: Session }) {
  const { files = 0, additions = 0, deletions = 0 } = session.checkout ?? {};
  if (additions + deletions === 0) return plural(files, "file");
  return (
    <span className="flex gap-1 tabular-nums" title={`${plural(files, "file")} changed`}>
      {additions > 0 && <span className="text-ok">+{compact.format(additions)}</span>}
      {deletions > 0 && <span className="text-bad">−{compact.format(deletions)}</span>}
    </span>
  );
}

export const Row = memo((props: Props) => {
  const { session, name, depth, about, age, shown, selected, tabbed, unread, silent, stale, needs, onArchive } = props;
  const status = conditionOf(session);
  const resting = !shown && !unread && !needs && (stale || status === "idle" || status === "closed");
  const chosen = selected ? "bg-accent/10 ring-1 ring-accent/50 ring-inset" : "aria-[current]:bg-sel";
  const handedOff = session.handedOff && !session.onlyRetold;
  return (
    <div className="relative">
      <a
        href={href({ page: "session", id: session.id })}
        data-session={session.id}
        tabIndex={tabbed ? 0 : -1}
        draggable={false}
        aria-current={shown}
        title={`${name} · ${statusWords[status]}${handedOff ? " · Handed off" : ""}\n${reveal(about)}`}
        className={`row relative items-start gap-2 py-[5px] select-none ${rowHeight} ${chosen} ${resting ? "text-dim" : ""}`}
      >
        {depth > 0 && (
          <CornerDownRight
            aria-hidden
            className="mt-1 -mr-1 size-3 text-dim"
            style={{ marginLeft: 12 * Math.min(depth - 1, 2) }}
          />
        )}
        <span className="mt-[5px]">
          <StatusMark status={status} stale={stale} />
        </span>
        <span className="min-w-0 flex-1">
          <span className="flex items-center gap-1.5">
            <span className={`truncate ${unread ? "font-medium" : ""}`}>{name}</span>
            {isRun(session) && <Users role="img" aria-label="team run" className="size-3 text-dim" />}
            {handedOff && <ArrowRightLeft role="img" aria-label="handed off" className="size-3 text-dim" />}
            {silent && <Hourglass role="img" aria-label="silent" className="size-3 text-need" />}
            {session.background && (
              <AlarmClock role="img" aria-label="has background work" className="size-3 text-dim" />
            )}
            {session.hold && <CirclePause role="img" aria-label="held" className="size-3 text-need" />}
            {unread && <span role="img" aria-label="unread" className="size-1.5 shrink-0 rounded-full bg-accent" />}
          </span>
          <span className="sr-only">
            {statusWords[status]}
            {selected && ", selected"}
          </span>
          <span className={`flex items-center gap-1.5 text-xs text-dim ${onArchive ? "pr-14" : ""}`}>
            <span className="mr-auto truncate">{reveal(about)}</span>
            <PullMark session={session} />
            {status === "inLine"
              ? "in line"
              : !onArchive && (session.checkout?.files && !needs ? <DiffSize session={session} /> : age)}
          </span>
        </span>
      </a>
      {onArchive && (
        <button
          type="button"
          tabIndex={-1}
          aria-label={`Archive ${name}`}
          className="absolute right-1 bottom-0.5 h-6 rounded px-1.5 text-xs text-accent hover:underline"
          onClick={() => onArchive(session.id)}
        >
          Archive
        </button>
      )}
    </div>
  );
});
