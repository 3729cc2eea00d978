import { useCallback, useEffect, useState } from "react";
import { Through } from "../hub/context";
import { messageOf } from "../hub/errors";
import type { Asked } from "../hub/overview";
import type { Interaction, Verdict } from "../protocol.gen";
import { Button } from "../ui/Button";
import { nameOf } from "../ui/format";
import { useKeys } from "../ui/keys";
import { toast } from "../ui/toasts";
import { hold, onPress, useIsHeld } from "../ui/typing";
import { useUnsent } from "../unsent/store";
import { Frame } from "./Frame";
import { Landing } from "./Landing";
import { Note } from "./Note";
import { useSettled } from "./useSettled";
import { useWhole } from "./useWhole";

const subject = "the selection";

/** The note for several rejections, and whether its field is open. */
export const useSharedNote = () => useUnsent({ name: "sharedNote" }, { open: false, text: "" });

/** Several approvals of any sessions, each shown whole, and one answer for exactly these. */
export function Together({ ticked, onClear }: { ticked: Asked[]; onClear(): void }) {
  const [shown, setShown] = useState<Record<string, boolean>>({});
  const report = useCallback((id: string, whole: boolean) => setShown((shown) => ({ ...shown, [id]: whole })), []);
  const [{ open: rejecting, text: note }, setNote, forgetNote] = useSharedNote();
  const [opened, setOpened] = useState(false);
  const held = useIsHeld(subject);
  const [sending, setSending] = useState(false);
  const ids = ticked.map(({ interaction }) => interaction.id);
  const whole = ids.every((id) => shown[id]);
  const { ref, settled, guard } = useSettled(`${ids} ${whole}`);

  async function answer(decision: Verdict, feedback?: string) {
    setSending(true);
    const outcomes = await Promise.allSettled(
      ticked.map(async ({ interaction: { id: interactionId, sessionId }, place: { hub } }) => {
        const { interaction } = await hub.call("interaction/resolve", { sessionId, interactionId, decision, feedback });
        hub.learn({ interactions: [interaction] });
      }),
    );
    const errors = outcomes.flatMap((outcome) => (outcome.status === "rejected" ? messageOf(outcome.reason) : []));
    if (errors.length > 0) toast(`Your answer was not used for ${errors.length} of the ${ids.length}. ${errors[0]}`);
    setSending(false);
    if (errors.length < ids.length && decision === "reject") forgetNote();
  }

  const canAnswer = !sending && !held && ids.length > 0;
  const approve = () => answer("approve");
  const reject = guard(() => {
    if (!canAnswer) return;
    setOpened(true);
    setNote({ open: true, text: note });
  });
  const holdApproval = guard(() => whole && canAnswer && hold({ subject, run: approve }));
  useKeys(rejecting ? {} : { a: holdApproval, r: reject, escape: onClear });
  const noneLeft = ids.length === 0 && !sending;
  return (
    <section aria-label="Selected approvals">
      <div className="sticky top-0 z-10 border-b bg-bg">
        <div ref={ref} className="mx-auto flex max-w-[860px] flex-wrap items-center gap-2 px-4 py-3 lg:px-8">
          {rejecting ? (
            <>
              <Note
                action={noneLeft ? undefined : `Reject ${ids.length}`}
                focused={opened}
                disabled={sending}
                value={note}
                onChange={(text) => setNote({ open: true, text })}
                onSend={(note) => answer("reject", note || undefined)}
                onCancel={() => setNote({ open: false, text: note })}
              />
              {noneLeft && (
                <>
                  <p role="status" className="w-full text-dim">
                    No request is selected any more. What you wrote has not been sent.
                  </p>
                  <Button onClick={onPress("dismiss", () => forgetNote())}>Dismiss</Button>
                </>
              )}
            </>
          ) : (
            <>
              <Button
                look="main"
                hint="A"
                className="aria-disabled:opacity-60"
                disabled={!whole || !canAnswer}
                aria-disabled={!settled}
                onClick={guard(onPress(subject, approve))}
              >
                Approve {ids.length}
              </Button>
              <Button hint="R" disabled={!canAnswer} aria-disabled={!settled} onClick={reject}>
                Reject {ids.length} with a note
              </Button>
              {held && !sending && (
                <p role="status" className="text-xs text-dim">
                  Approving… Esc undoes it.
                </p>
              )}
              <Button look="quiet" hint="Esc" className="ml-auto" onClick={onClear}>
                Clear
              </Button>
            </>
          )}
        </div>
      </div>
      <Landing className="mx-auto max-w-[860px] space-y-4 px-4 pt-4 pb-8 lg:px-8">
        {ticked.map(({ interaction, session, place }, at) => (
          <Through key={interaction.id} hub={place.hub} machineId={session.machineId}>
            {session !== ticked[at - 1]?.session && <p className="mb-1.5 truncate font-medium">{nameOf(session)}</p>}
            <Shown interaction={interaction} report={report} />
          </Through>
        ))}
      </Landing>
    </section>
  );
}

function Shown({ interaction, report }: { interaction: Interaction; report(id: string, whole: boolean): void }) {
  const loaded = useWhole(interaction);
  const whole = Boolean(loaded.whole);
  useEffect(() => {
    report(interaction.id, whole);
    return () => report(interaction.id, false);
  }, [report, interaction.id, whole]);
  return <Frame interaction={interaction} loaded={loaded} />;
}
