import { ChevronDown, ChevronUp, TextSearch, X } from "lucide-react";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { useStore } from "zustand";
import { useOnline } from "../hub/context";
import type { Entry, Transcript } from "../protocol.gen";
import { find, useNavigation } from "../shell/navigation";
import type { Feed } from "../transcript/feed";
import { IconButton } from "../ui/Button";
import { modifier, useComposition } from "../ui/keys";
import { useHasFocus } from "../ui/pane";
import { anyOf } from "../ui/text";
import { complain } from "../ui/toasts";
import { useDebounced } from "../ui/useDebounced";

const hide = () => useNavigation.setState({ finding: undefined });

/** Stands in for the browser's own find, which sees only the rows that are drawn. */
export function Find({ feed }: { feed: Feed }) {
  const branch = useStore(feed.store, ({ other, transcript }) => other ?? transcript);
  const hasFocus = useHasFocus();
  const asked = useNavigation(({ finding }) => (hasFocus ? finding : undefined));
  useEffect(() => {
    if (!hasFocus) return;
    function onKey(event: KeyboardEvent) {
      if (event.key.toLowerCase() !== "f" || event.shiftKey || event.altKey) return;
      // On a Mac, Ctrl F moves the caret.
      if (!(modifier === "⌘" ? event.metaKey : event.ctrlKey) || document.querySelector("[role=dialog]")) return;
      event.preventDefault();
      find();
    }
    addEventListener("keydown", onKey);
    return () => {
      removeEventListener("keydown", onKey);
      hide();
    };
  }, [hasFocus]);
  return asked && branch && <Bar feed={feed} branch={branch} asked={asked} />;
}

/** Tests each entry once, since the list is searched again with every word that streams in. */
function finder(query: string) {
  const pattern = anyOf([query]);
  const known = new WeakMap<Entry, boolean>();
  return (entry: Entry) => {
    const { text, label, tool } = entry;
    // Memories repeat with every prompt, and would drown the matches in the conversation.
    const texts = [
      entry.kind !== "context" && text,
      label,
      tool?.title,
      tool?.command,
      tool?.diff,
      tool?.output,
      ...(tool?.paths ?? []),
    ];
    const found = known.get(entry) ?? texts.some((text) => text && pattern.test(text));
    known.set(entry, found);
    return found;
  };
}

function Bar({ feed, branch: { entries, hasMore }, asked }: { feed: Feed; branch: Transcript; asked: object }) {
  const field = useRef<HTMLInputElement>(null);
  const [typed, setTyped] = useState("");
  const query = useDebounced(typed);
  const holds = useMemo(() => finder(query), [query]);
  const found = useMemo(() => entries.filter(holds), [entries, holds]);
  const { spot, other } = useStore(feed.store);
  const at = found.findIndex(({ id }) => id === spot?.entryId);
  const online = useOnline();
  const { isComposing, onCompositionEnd } = useComposition();

  // After a menu or a dialog that asked for it has handed the focus back.
  useEffect(() => {
    const focus = () => {
      if (!asked || document.activeElement === field.current) return;
      field.current?.focus();
      field.current?.select();
    };
    field.current?.select();
    focus();
    const timer = setTimeout(focus, 50);
    return () => clearTimeout(timer);
  }, [asked]);

  const branch = other ? "other" : "transcript";
  const partial = Boolean(query) && hasMore;
  useEffect(() => {
    let wanted = partial && online;
    feed.loadUntil(branch, () => !wanted).catch(complain);
    return () => {
      wanted = false;
    };
  }, [feed, branch, partial, online]);

  const point = (entry?: Entry) => feed.point(entry && { entryId: entry.id, matches: [query] });
  const step = (by: number) => point(found.at(at < 0 ? -1 : (at + by) % found.length));
  const start = useEffectEvent((any: boolean) => point(any ? (found[at] ?? found.at(-1)) : undefined));
  const any = found.length > 0;
  useEffect(() => (query ? start(any) : undefined), [query, any]);

  function close() {
    hide();
    feed.point();
    (document.getElementById("composer") ?? document.querySelector<HTMLElement>("[aria-label=Transcript]"))?.focus();
  }

  const count = any ? `${at < 0 ? "" : `${at + 1} of `}${found.length}` : "No matches";
  return (
    <search className="flex h-10 shrink-0 items-center gap-1 border-b pr-3 pl-5 max-md:px-3">
      <TextSearch className="mr-1.5 text-dim" />
      <input
        ref={field}
        aria-label="Find in this session"
        placeholder="Find in this session"
        maxLength={1000}
        className="h-full min-w-0 flex-1 outline-none"
        value={typed}
        onChange={({ target }) => {
          setTyped(target.value);
          if (!target.value) feed.point();
        }}
        onCompositionEnd={onCompositionEnd}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          if (event.key === "Enter") step(event.shiftKey ? 1 : -1);
          if (event.key === "Escape") close();
        }}
      />
      <span role="status" className="shrink-0 px-1 text-xs text-dim">
        {query && (partial ? `${count} so far` : count)}
      </span>
      <IconButton icon={ChevronUp} label="Earlier match" disabled={!any} onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} label="Later match" disabled={!any} onClick={() => step(1)} />
      <IconButton icon={X} label="Stop finding" onClick={close} />
    </search>
  );
}
