import { CircleCheck, CircleDashed, CircleSlash, CircleX, ExternalLink, MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useHub, usePageNow } from "../hub/context";
import { useCall } from "../hub/useCall";
import { Link } from "../markdown/Markdown";
import type { PullCheck, PullComment, Session } from "../protocol.gen";
import { Button } from "../ui/Button";
import { age } from "../ui/format";
import { Loading } from "../ui/Part";
import { onPress } from "../ui/typing";
import { Visible } from "../ui/Visible";
import { dismissNews, hand, newsOf } from "./news";
import { useBusy, useMayAct } from "./usePull";
import { didWhat } from "./wording";

// Everything here comes from GitHub, so it is shown as the plain text that the agent would get, and never as Markdown.

function OutsideLink({ href, to }: { href?: string; to: string }) {
  if (!href) return null;
  return (
    <Link href={href}>
      <ExternalLink role="img" aria-label={`Open ${to}`} className="size-3.5 text-dim hover:text-text" />
    </Link>
  );
}

interface StepsProps {
  session: Session;
  id: string;
  /** Set if the card around it has the same buttons. */
  bare?: boolean;
  children?: ReactNode;
}

function Steps({ session, id, bare, children }: StepsProps) {
  const hub = useHub();
  const may = useMayAct(session) && !bare;
  const [busy, during] = useBusy();
  const waits = newsOf(session).some((news) => news.id === id);
  const press = (work: () => Promise<unknown>) => onPress(id, () => during(work));
  return (
    <div className="flex flex-wrap items-center gap-1 text-xs empty:hidden">
      {may && (
        <Button small disabled={busy} onClick={press(() => hand(hub, session, [id], !waits))}>
          Hand to the agent
        </Button>
      )}
      {may && waits && (
        <Button small look="quiet" disabled={busy} onClick={press(() => dismissNews(hub, session, [id]))}>
          Dismiss
        </Button>
      )}
      {children}
    </div>
  );
}

function NewMark({ session, id }: { session: Session; id: string }) {
  if (!newsOf(session).some((news) => news.id === id)) return null;
  return <span className="rounded-full bg-need-bg px-1.5 text-xs font-medium text-need">new</span>;
}

function Outcome({ outcome }: Pick<PullCheck, "outcome">) {
  if (outcome === "failed") return <CircleX className="text-bad" />;
  if (outcome === "passed") return <CircleCheck className="text-ok" />;
  return outcome === "pending" ? <CircleDashed className="text-accent" /> : <CircleSlash className="text-dim" />;
}

interface CheckProps {
  session: Session;
  check: PullCheck;
  /** Whether its log shows from the start. */
  opened?: boolean;
  bare?: boolean;
}

export function CheckItem({ session, check, opened = false, bare }: CheckProps) {
  const { id, name, outcome, link, hasLog } = check;
  const [open, setOpen] = useState(opened);
  return (
    <li className="space-y-2 px-4 py-2.5">
      <div className="flex items-center gap-2">
        <Outcome outcome={outcome} />
        <span className="min-w-0 font-medium wrap-anywhere">
          <Visible>{name}</Visible>
        </span>
        <NewMark session={session} id={id} />
        <span className="ml-auto text-xs text-dim">{outcome === "pending" ? "running" : outcome}</span>
        <OutsideLink href={link} to={name} />
      </div>
      {open && hasLog && <Log sessionId={session.id} check={check} />}
      {outcome === "failed" && (
        <Steps session={session} id={id} bare={bare}>
          {hasLog ? (
            <Button small look="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
              {open ? "Hide the log" : "Show the log"}
            </Button>
          ) : (
            <span className="px-1 text-dim">Its log is only on its own page.</span>
          )}
        </Steps>
      )}
    </li>
  );
}

function Log({ sessionId, check }: { sessionId: string; check: PullCheck }) {
  const read = useCall("pull/log", { sessionId, checkId: check.id });
  const log = read.value;
  const box = useRef<HTMLElement>(null);
  // The failure is at the end.
  useEffect(() => {
    if (log) box.current?.scrollTo({ top: box.current.scrollHeight });
  }, [log]);
  if (!log) return <Loading of={read} />;
  return (
    <section
      ref={box}
      aria-label={`Log of ${check.name}`}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard must be able to do
      tabIndex={0}
      className="max-h-72 overflow-y-auto rounded-md bg-sunk px-3 py-2 text-xs"
    >
      {log.cut && <p className="pb-1 text-dim">The start of the log is left out.</p>}
      <pre className="verbatim">
        <Visible>{log.text || "The log is empty."}</Visible>
      </pre>
    </section>
  );
}

export function CommentItem({ session, comment, bare }: { session: Session; comment: PullComment; bare?: boolean }) {
  const { id, author, text, at, link, path, line, code, outdated, verdict } = comment;
  const now = usePageNow();
  return (
    <li className="space-y-2 px-4 py-2.5">
      <div className="flex items-center gap-2">
        <MessageSquare className="text-dim" />
        <span className="min-w-0 text-dim wrap-anywhere">
          <span className="font-medium text-text">
            <Visible>{author}</Visible>
          </span>{" "}
          {didWhat(comment)}
        </span>
        <NewMark session={session} id={id} />
        <span className="ml-auto text-xs text-dim">{age(at, now)}</span>
        <OutsideLink href={link} to={`the comment of ${author}`} />
      </div>
      {path && (
        <div className="rounded-md bg-sunk px-3 py-2 text-xs">
          <p className="font-mono text-dim wrap-anywhere">
            <Visible>{line ? `${path}:${line}` : path}</Visible>
            {outdated && " (has changed since)"}
          </p>
          {code && (
            <pre className="verbatim pt-1">
              <Visible>{code}</Visible>
            </pre>
          )}
        </div>
      )}
      {text && (
        <blockquote className="border-l-2 pl-3 whitespace-pre-wrap wrap-anywhere">
          <Visible>{text}</Visible>
        </blockquote>
      )}
      {(text || verdict !== "approved") && <Steps session={session} id={id} bare={bare} />}
    </li>
  );
}
