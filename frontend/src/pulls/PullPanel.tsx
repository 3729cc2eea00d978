import { RefreshCw } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useHub, useNow } from "../hub/context";
import { Away } from "../machines/Away";
import type { PullDetails, Session } from "../protocol.gen";
import { Panel } from "../session/Panel";
import { Button, IconButton } from "../ui/Button";
import { Field } from "../ui/Form";
import { duration } from "../ui/format";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { complain } from "../ui/toasts";
import { useAction } from "../ui/useAction";
import { Visible } from "../ui/Visible";
import { PullRequestLink } from "../worktrees/Marks";
import { CheckItem, CommentItem } from "./Items";
import { hand, newsOf } from "./news";
import { useBusy, useMayAct, usePull } from "./usePull";
import { checksWords, hasEnded, lookOf, newsCount, stateWords, verdictWords } from "./wording";

/** A session's pull request, with its checks and its comments. */
export function PullPanel({ session }: { session: Session }) {
  const hub = useHub();
  const may = useMayAct(session);
  const { value: details, error, loading, reload } = usePull(session);
  const [busy, during] = useBusy();
  // The read that follows shows a failure.
  const refresh = () => during(() => hub.call("pull/refresh", { sessionId: session.id }).catch(reload));
  const tools = may && session.pull && (
    <IconButton icon={RefreshCw} label="Ask GitHub now" className="ml-auto" disabled={busy} onClick={refresh} />
  );
  return (
    <Panel title="Pull request" size="wide" tools={tools}>
      <div className="min-h-0 flex-1 overflow-y-auto pb-4">
        <div className="space-y-3 px-4 pb-4 first:pt-4">
          {session.pullRequest ? (
            <Summary session={session} listed={Boolean(details) && !error} />
          ) : (
            <Attach session={session} />
          )}
          <Away>Its checks and comments show once it is back.</Away>
          {error && <Problem message={error} retry={may && session.pull ? refresh : undefined} />}
          {!details && !error && loading && <Busy>Asking GitHub…</Busy>}
        </div>
        {details && !error && <Lists session={session} details={details} />}
      </div>
    </Panel>
  );
}

function Summary({ session, listed }: { session: Session; listed: boolean }) {
  const hub = useHub();
  const may = useMayAct(session);
  const [busy, during] = useBusy();
  const { id: sessionId, pull, pullRequest = "" } = session;
  const news = newsOf(session);
  const ids = news.map(({ id }) => id);
  const watched = Boolean(pull?.watchedAt);
  const toggle = () => during(() => hub.call("pull/watch", { sessionId, stop: watched }).catch(complain));
  return (
    <>
      <div className="space-y-1">
        {pull?.title && (
          <h3 className="text-[15px] font-semibold wrap-anywhere">
            <Visible>{pull.title}</Visible>
          </h3>
        )}
        <p className="flex flex-wrap items-center gap-x-3 gap-y-1 text-xs text-dim">
          <PullRequestLink url={pullRequest} />
          {pull && (
            <span role="status">
              {stateWords[pull.state]} · <span className={lookOf(pull)}>{checksWords[pull.checks]}</span>
              {pull.verdict && ` · ${verdictWords[pull.verdict]}`}
            </span>
          )}
        </p>
      </div>
      {pull?.noPush && (
        <p className="rounded-lg bg-sunk px-3 py-2 text-dim">Nothing can be pushed to it, because {pull.noPush}.</p>
      )}
      {!(pull && hasEnded(pull)) && !session.trashedAt && (
        <p className="flex items-center justify-between gap-3 text-xs text-dim">
          {watched ? "Its news comes to the inbox." : "This session does not watch it."}
          {may && (
            <Button small look={watched ? "quiet" : "plain"} disabled={busy} onClick={toggle}>
              {watched ? "Stop watching" : "Watch it here"}
            </Button>
          )}
        </p>
      )}
      {may && listed && news.length > 1 && (
        <Button look="main" disabled={busy} onClick={() => during(() => hand(hub, session, ids))}>
          Hand over {newsCount(news)}
        </Button>
      )}
    </>
  );
}

/** For a pull request that the agent or anyone else has opened. */
function Attach({ session }: { session: Session }) {
  const hub = useHub();
  const may = useMayAct(session);
  const [named, setNamed] = useState("");
  const watch = useAction(() => hub.call("pull/watch", { sessionId: session.id, pullRequest: named.trim() }));
  return (
    <form className="space-y-3" onSubmit={watch.run}>
      <p className="text-dim">This session has no pull request. Open one from Changes, or watch one that exists.</p>
      {may && (
        <>
          <Field
            label="Number or link"
            hint="Leave it empty for that of this branch."
            value={named}
            onChange={setNamed}
          />
          {watch.error && <Problem message={watch.error} />}
          <Button type="submit" disabled={watch.busy}>
            {watch.busy ? "Asking GitHub…" : "Watch it"}
          </Button>
        </>
      )}
    </form>
  );
}

function Lists({
  session,
  details: { checks, comments, omitted, readAt },
}: {
  session: Session;
  details: PullDetails;
}) {
  const now = useNow();
  return (
    <>
      <List title="Checks" blank="Its last commit has no checks.">
        {checks.map((check) => (
          <CheckItem key={check.id} session={session} check={check} />
        ))}
      </List>
      <List title="Comments" blank="Nobody has commented.">
        {comments.map((comment) => (
          <CommentItem key={comment.id} session={session} comment={comment} />
        ))}
      </List>
      <p className="px-4 pt-2 text-xs text-dim">
        {omitted && `${omitted} more are on GitHub. `}Read {duration(Math.max(0, now - Date.parse(readAt)))} ago.
      </p>
    </>
  );
}

function List({ title, blank, children }: { title: string; blank: string; children: ReactNode[] }) {
  return (
    <section aria-label={title}>
      <h3 className="border-y bg-side px-4 py-1.5 text-xs font-medium text-dim">
        {title} · {children.length}
      </h3>
      {children.length > 0 ? <ul className="divide-y">{children}</ul> : <p className="px-4 py-2.5 text-dim">{blank}</p>}
    </section>
  );
}
