import { useState } from "react";
import { notEmbedded, ReplyPictures } from "../attachments/embedded";
import { Pictures } from "../attachments/Shown";
import { Commit } from "../changes/Commit";
import { useByHand } from "../changes/useByHand";
import { useAgentTitle, useFolder, useNow } from "../hub/context";
import type { Ended } from "../hub/overview";
import { allows } from "../hub/roles";
import { useCall } from "../hub/useCall";
import { Away } from "../machines/Away";
import { Reply } from "../markdown/Reply";
import { archive } from "../sidebar/archive";
import { isRun } from "../teams/membership";
import { Button } from "../ui/Button";
import { duration, plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Problem } from "../ui/Problem";
import { hold, onPress, useIsHeld } from "../ui/typing";
import type { Triage } from "./Card";
import { ReplyField } from "./ReplyField";
import { continueAll, dismissAll, lookOf, mayContinue, mayMark } from "./Reviews";
import { TurnFiles } from "./TurnFiles";
import { endings } from "./wording";

/** A turn that has ended: what it said and changed, and the ways to be done with it. */
export function ReviewCard({ ended, triage }: { ended: Ended; triage: Triage }) {
  const { review, session, place } = ended;
  const heading = `${endings[review.status]} ${duration(useNow() - Date.parse(review.finishedAt))} ago`;
  const showsFiles = place.reachable && !isRun(session);
  return (
    <article aria-label={endings[review.status]} className="divide-y rounded-lg border bg-raised">
      <div className="space-y-0.5 px-4 py-2.5">
        <h2 className={`text-[15px] font-semibold ${lookOf(ended)}`}>{heading}</h2>
        <p className="text-xs text-dim wrap-anywhere">
          {useAgentTitle(session.agent)} on {place.label} · {useFolder(session)}
        </p>
      </div>
      <LastReply ended={ended} />
      {showsFiles && <TurnFiles sessionId={session.id} turnId={review.turnId} />}
      <Away className="bg-sunk px-4 py-2">Its files cannot be read, and nothing can be sent, until it is back.</Away>
      <Steps ended={ended} triage={triage} />
    </article>
  );
}

/** The hub's list has none of a reply's pictures, and cuts it at this many bytes, less a part of a character. */
const cutAt = 1996;

function LastReply({ ended: { review, session } }: { ended: Ended }) {
  const isCut = new Blob([review.reply]).size >= cutAt;
  const { value, error } = useCall("session/transcript", { sessionId: session.id, limit: 20 });
  const whole = value?.entries.findLast(({ kind, turnId }) => kind === "assistant" && turnId === review.turnId);
  const text = whole?.text ?? review.reply;
  const staysCut = isCut && !whole && Boolean(value ?? error);
  // Some agents say an error as their reply, and then fail with it.
  const repeatsError = review.error?.includes(review.reply.trim());
  const absent = isRun(session) ? "Open the session to see what the team did." : "The agent wrote no reply.";
  return (
    <div className="space-y-3 px-4 py-3.5">
      {text && !repeatsError && (
        <ReplyPictures value={whole?.attachments}>
          <Reply key={text.length} text={text} />
        </ReplyPictures>
      )}
      <Pictures images={notEmbedded(text, whole?.attachments)} className="" />
      {!text && !whole?.attachments && !review.error && <p className="text-dim">{absent}</p>}
      {staysCut && <p className="text-xs text-dim">The rest is in the session.</p>}
      {review.error && <Problem quiet message={review.error} />}
    </div>
  );
}

function Steps({ ended, triage }: { ended: Ended; triage: Triage }) {
  const { session, place } = ended;
  const sessionId = session.id;
  const [doing, setDoing] = useState<"reply" | "commit">();
  const held = useIsHeld(sessionId);
  const mayChange = place.reachable && allows(place.role, "operator");
  const mayWork = mayChange && !isRun(session);
  const mayCommit = useByHand(session) && mayWork;
  const { value: status } = useCall("git/status", { sessionId }, { enabled: mayCommit });

  const dismiss = mayMark(ended) ? () => dismissAll([ended]) : undefined;
  const resume = mayContinue(ended) ? () => continueAll([ended]) : undefined;
  const reply = mayWork ? () => setDoing("reply") : undefined;
  const commit = status?.own ? () => setDoing("commit") : undefined;
  const putAway = mayChange && !session.member ? () => archive([ended]) : undefined;
  const close = () => setDoing(undefined);
  const andNext = (run?: () => unknown) =>
    run && (() => hold({ subject: sessionId, run, onDrop: triage.back }) && triage.next());
  useKeys({
    r: held ? undefined : reply,
    c: commit && (() => hold({ subject: sessionId, run: commit })),
    e: andNext(dismiss),
    d: andNext(putAway),
  });

  const foot = "sticky bottom-0 z-10 flex flex-wrap gap-2 rounded-b-lg bg-raised px-4 py-2.5 empty:hidden";
  if (doing === "reply") {
    return (
      <div className={foot}>
        <ReplyField session={session} onClose={close} />
      </div>
    );
  }
  return (
    <div className={foot}>
      {resume && (
        <Button look="main" disabled={held} onClick={onPress(sessionId, resume)}>
          Continue
        </Button>
      )}
      {reply && (
        <Button look={resume ? "plain" : "main"} hint="R" disabled={held} onClick={reply}>
          Reply
        </Button>
      )}
      {dismiss && (
        <Button hint="E" disabled={held} onClick={onPress(sessionId, dismiss)}>
          Mark as read
        </Button>
      )}
      {putAway && (
        <Button hint="D" disabled={held} onClick={onPress(sessionId, putAway)}>
          Archive
        </Button>
      )}
      {/* It comes last because it appears late, and must not move the others from under the pointer. */}
      {commit && status && (
        <Button hint="C" disabled={held} onClick={onPress(sessionId, commit)}>
          Commit {plural(status.own, "file")}…
        </Button>
      )}
      {doing === "commit" && <Commit session={session} onClose={close} onCommitted={dismiss} />}
    </div>
  );
}
