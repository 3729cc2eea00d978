import { ChevronLeft, ChevronRight, GitFork, Pencil, RotateCcw, Tag } from "lucide-react";
import { memo, useState } from "react";
import { isShell } from "../command/commands";
import { filesStay, resend } from "../history/actions";
import { duringTurn } from "../history/Banners";
import { useHub, useOnline, useReachable } from "../hub/context";
import type { Entry } from "../protocol.gen";
import { Spotlight } from "../search/Spotlight";
import { show } from "../shell/navigation";
import { IconButton } from "../ui/Button";
import { complain, toast } from "../ui/toasts";
import { EntryRow } from "./EntryRow";
import type { Feed, Spot } from "./feed";

interface Props {
  feed: Feed;
  entry: Entry;
  workspace: string;
  siblings?: string[];
  spot?: Spot;
  /** Whether this device may change the session. */
  operator: boolean;
  running: boolean;
}

const onHover = "opacity-0 group-focus-within:opacity-100 group-hover:opacity-100";

/** An entry in its session: with its label, its other branches, and what can be done from it. */
export const Row = memo(({ feed, entry, workspace, siblings, spot, operator, running }: Props) => {
  const hub = useHub();
  const online = useOnline();
  const reachable = useReachable();
  const [retrying, setRetrying] = useState(false);
  // Read when it is needed, since it changes with every event.
  const current = () => feed.store.getState().transcript?.session;
  function open(kind: "label" | "resend" | "retry" | "handOff") {
    const session = current();
    if (session) show({ kind, hub, session, entry });
  }
  async function retry() {
    const to = { sessionId: current()?.id ?? "", entryId: entry.id };
    setRetrying(true);
    // There is something to ask only if the files were recorded, and differ.
    const preview = await hub.call("rewind/preview", to).catch(() => undefined);
    if (preview?.total) open("retry");
    else if (await resend(hub, to, entry).catch(complain)) toast(`The earlier try stays in the tree. ${filesStay}`);
    setRetrying(false);
  }

  const isPrompt = entry.kind === "user" && !isShell(entry);
  // A spot can unfold its entry, which is read as it mounts. A reply has no fold, and must keep its height.
  const mounting = spot && entry.kind !== "assistant" ? "spot" : "plain";
  const label = operator && entry.completedAt && (
    <IconButton
      icon={Tag}
      label={entry.label ? "Change the label" : "Add a label"}
      disabled={!reachable}
      onClick={() => open("label")}
    />
  );
  const moving = { disabled: running || retrying || !reachable, ...(running && { title: duringTurn }) };
  return (
    // The list turns pointer events off while it scrolls. Inheriting that would restyle every word of a long reply.
    <div className="group pointer-events-auto relative">
      <Spotlight spot={spot}>
        <EntryRow key={mounting} entry={entry} workspace={workspace} opened={feed.opened} />
      </Spotlight>
      {(entry.label || siblings || (isPrompt && operator)) && (
        <div
          className={`flex min-h-7 flex-wrap items-center gap-x-2 text-xs text-dim ${isPrompt && !spot ? "-mt-2" : ""}`}
        >
          {siblings && <Siblings feed={feed} ids={siblings} at={siblings.indexOf(entry.id)} />}
          {entry.label && (
            <span className="flex min-w-0 items-center gap-1.5 rounded-full bg-sel px-2 py-0.5 text-text">
              <Tag role="img" aria-label="Label" className="size-3 text-dim" />
              <span className="truncate">{entry.label}</span>
            </span>
          )}
          {isPrompt && operator ? (
            <span className={`ml-auto flex max-md:opacity-100 pointer-coarse:opacity-100 ${onHover}`}>
              <IconButton icon={Pencil} label="Edit and resend" {...moving} onClick={() => open("resend")} />
              {!entry.local && <IconButton icon={RotateCcw} label="Retry" {...moving} onClick={retry} />}
              <IconButton icon={GitFork} label="Fork from here" disabled={!online} onClick={() => open("handOff")} />
              {label}
            </span>
          ) : (
            <span className="md:hidden">{label}</span>
          )}
        </div>
      )}
      {!isPrompt && <span className={`absolute top-0 left-full pl-1 max-md:hidden ${onHover}`}>{label}</span>}
    </div>
  );
});

function Siblings({ feed, ids, at }: { feed: Feed; ids: string[]; at: number }) {
  const step = (entryId?: string) => ({
    disabled: !entryId,
    onClick: () => entryId && feed.reveal({ entryId }).catch(complain),
  });
  return (
    <span className="flex shrink-0 items-center">
      <IconButton icon={ChevronLeft} label="Read the earlier branch" {...step(ids[at - 1])} />
      Branch {at + 1} of {ids.length}
      <IconButton icon={ChevronRight} label="Read the later branch" {...step(ids[at + 1])} />
    </span>
  );
}
