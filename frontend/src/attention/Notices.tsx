import { CirclePause, Hourglass } from "lucide-react";
import { Fragment } from "react";
import { usePageNow } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { PushOffer } from "../phone/PushOffer";
import type { Session } from "../protocol.gen";
import { href } from "../shell/navigation";
import { Button } from "../ui/Button";
import { duration, nameOf } from "../ui/format";
import { Advice } from "../ui/Problem";
import { useAction } from "../ui/useAction";
import { type Held, holdsOf, holdTitle, mayResume, resumeAll } from "./holds";
import { quietFor, silentOf, useSilence } from "./silence";

const bar = "flex items-start gap-2.5 border-b px-5 py-2.5 max-md:px-3";

/** The agents that are held and the sessions that have gone silent: all of them, or those that concern one session. */
export function Notices({ about }: { about?: Session }) {
  const overview = useOverview();
  const now = usePageNow();
  const held = holdsOf(overview).filter(({ sessions }) => !about || sessions.some(({ id }) => id === about.id));
  // An open session's page hears of new text before the overview does.
  const silent = silentOf(overview, useSilence()).filter(
    ({ session }) => !about || (session.id === about.id && session.seq >= about.seq),
  );
  const several = silent.length > 1;
  return (
    <div className="max-h-[35vh] shrink-0 overflow-y-auto">
      {!about && <PushOffer />}
      {held.map((one) => (
        <HoldNotice key={one.key} held={one} brief={Boolean(about?.hold?.turnId)} />
      ))}
      {silent.length > 0 && (
        <p className={`${bar} bg-sunk`}>
          <Hourglass className="mt-[3px] text-need" />
          <span className="min-w-0 wrap-anywhere">
            {about
              ? "This session"
              : silent.map(({ session }, at) => (
                  <Fragment key={session.id}>
                    {at > 0 && ", "}
                    <SessionLink session={session} />
                  </Fragment>
                ))}{" "}
            {several ? "have been silent for at least" : "has been silent for"}{" "}
            {duration(Math.min(...silent.map((one) => quietFor(one, now))))}.{" "}
            <span className="text-dim">{several ? "Each" : "It"} may be in a long command, or stuck.</span>
          </span>
        </p>
      )}
    </div>
  );
}

function SessionLink({ session }: { session: Session }) {
  return (
    <a href={href({ page: "session", id: session.id })} className="underline underline-offset-2">
      {nameOf(session)}
    </a>
  );
}

/** A `brief` one leaves the error out, because the transcript below it ends in that. */
function HoldNotice({ held, brief }: { held: Held; brief: boolean }) {
  const { place, hold, sessions } = held;
  const now = usePageNow();
  const resume = useAction(() => resumeAll(held));
  return (
    <section aria-label={holdTitle(held)} className={`${bar} bg-need-bg`}>
      <CirclePause className="mt-[3px] text-need" />
      <div className="min-w-0 flex-1 wrap-anywhere">
        <p>
          <span className="font-medium">{holdTitle(held)}.</span> {hold.resets && `It resets ${hold.resets}.`}
          {hold.resumes &&
            hold.resetsAt &&
            ` The work goes on by itself in ${duration(Date.parse(hold.resetsAt) + place.skew - now)}.`}
        </p>
        {!hold.resets && !brief && (
          <p className="text-xs">
            <Advice>{hold.message.split("\n")[0] ?? ""}</Advice>
          </p>
        )}
        <p className="flex flex-wrap gap-x-2.5 text-xs text-need">
          Held:
          {sessions.map((session) => (
            <SessionLink key={session.id} session={session} />
          ))}
        </p>
        {resume.error && (
          <p role="alert" className="text-xs text-bad">
            {resume.error}
          </p>
        )}
      </div>
      {mayResume(place) &&
        (place.reachable ? (
          <Button small className="self-center" disabled={resume.busy} onClick={resume.run}>
            Resume all
          </Button>
        ) : (
          <span className="self-center text-xs">{place.label} is offline</span>
        ))}
    </section>
  );
}
