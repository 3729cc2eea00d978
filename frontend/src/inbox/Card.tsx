import { useCallback, useState } from "react";
import type { Params } from "../hub/connection";
import {
  useAgentTitle,
  useCan,
  useFolder,
  useHub,
  useHubState,
  useMachine,
  useNow,
  useReachable,
} from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { useOverview } from "../hub/hubs";
import { useLoad } from "../hub/useLoad";
import { Away } from "../machines/Away";
import { cap } from "../profiles/limits";
import { useLimits } from "../profiles/useProfiles";
import type { Interaction, Mode } from "../protocol.gen";
import { modeName, modesFor } from "../session/modes";
import { ToolInput } from "../tools/ToolDetails";
import { isCut, loadWhole } from "../tools/whole";
import { Button } from "../ui/Button";
import { duration } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Picker } from "../ui/Menu";
import { Problem } from "../ui/Problem";
import { Busy, StatusMark } from "../ui/Status";
import { complain } from "../ui/toasts";
import { Visible } from "../ui/Visible";
import { Note } from "./Note";
import { answersOf, QuestionField, type Replies } from "./Questions";
import { useSettled } from "./useSettled";
import { wording } from "./wording";

type Answer = Omit<Params<"interaction/resolve">, "sessionId" | "interactionId">;

/**
 * A request, and the means to answer it. It never takes the focus. Key it by the interaction's id,
 * so that nothing typed for one request is sent for another. With `keys`, A and R act on it.
 */
export function Card({ interaction, keys }: { interaction: Interaction; keys?: boolean }) {
  const hub = useHub();
  const reachable = useReachable();
  const operator = useCan("operator", interaction.sessionId);
  const machine = useMachine();
  // A pending request does not change, so a reconnection need not load it again.
  const [request] = useState(interaction);
  const { id, sessionId, kind, tool, title, questions = [] } = request;
  const session = useHubState((state) => state.sessions[sessionId]);
  const label = useOverview(({ sessions }) => sessions.get(sessionId)?.place.label);
  const { heading, literal } = wording(request);

  const load = useCallback(() => loadWhole(hub.blobs, request), [hub, request]);
  const loaded = useLoad(isCut(tool) ? load : undefined);
  const whole = isCut(tool) ? loaded.value : request;

  const [replies, setReplies] = useState<Replies>({});
  const [chosenMode, setMode] = useState<Mode>(session && session.mode !== "plan" ? session.mode : "ask");
  const limits = useLimits(session);
  const mode = cap(limits, chosenMode);
  const onlyPlans = kind === "plan" && mode === "plan";
  const [rejecting, setRejecting] = useState(false);
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<string>();
  const { ref, settled, guard } = useSettled(`${id} ${Boolean(whole)} ${reachable}`);

  const answers = kind === "question" ? answersOf(questions, replies) : undefined;
  const canAnswer = operator && reachable && !sending;
  const canApprove = canAnswer && whole && !onlyPlans && (kind !== "question" || answers);

  async function resolve(answer: Answer) {
    setSending(true);
    setError(undefined);
    try {
      const result = await hub.call("interaction/resolve", { sessionId, interactionId: id, ...answer });
      hub.learn({ interactions: [result.interaction] });
    } catch (error) {
      // The card is about to go, so this is said where it will still be seen.
      if (kindOf(error) === "already_resolved") complain(`Your answer was not used. ${messageOf(error)}`);
      else setError(messageOf(error));
      setSending(false);
    }
  }

  const approve = guard(
    () => canApprove && resolve({ decision: "approve", answers, mode: kind === "plan" ? mode : undefined }),
  );
  const reject = guard(() => canAnswer && setRejecting(true));
  useKeys(keys && !rejecting ? { a: approve, r: reject } : {});

  const rejection = kind === "question" ? "Decline" : "Reject";
  return (
    <article
      aria-label={heading}
      className={`divide-y rounded-lg border bg-raised [&>*]:border-line ${machine?.online ? "border-need" : ""}`}
    >
      <div className="space-y-0.5 px-3 py-2.5">
        <div className="flex flex-wrap items-center gap-x-2.5">
          <StatusMark status="waiting" stale={!machine?.online} />
          <h2 className="text-[15px] font-semibold">{heading}</h2>
          <Waiting interaction={request} />
        </div>
        <p className="pl-5 text-xs text-dim wrap-anywhere">
          {useAgentTitle(session?.agent)} on {label ?? machine?.name} ·{" "}
          <Visible>{useFolder(session && { ...session, workspace: whole?.tool?.cwd ?? session.workspace })}</Visible>
        </p>
      </div>

      {kind === "question" ? (
        <fieldset disabled={!operator} className="min-w-0 space-y-4 p-3.5">
          {questions.length !== 1 && (
            <p className="verbatim">
              <Visible>{title}</Visible>
            </p>
          )}
          {questions.map((question) => (
            <QuestionField
              key={question.id}
              question={question}
              optional={!question.required && questions.some(({ required }) => required)}
              reply={replies[question.id]}
              onChange={(reply) => setReplies({ ...replies, [question.id]: reply })}
              onEnter={approve}
            />
          ))}
        </fieldset>
      ) : (
        <>
          {kind !== "plan" && !literal && (
            <p className="verbatim px-3 py-2.5">
              {" "}
              <Visible>{whole?.tool?.title || title}</Visible>
            </p>
          )}
          {whole && <ToolInput tool={whole.tool} plan={whole.plan} workspace={session?.workspace} />}
        </>
      )}

      {!whole && (
        <div className="p-3">
          {loaded.error ? (
            <Problem message={`This cannot be approved until all of it has loaded. ${loaded.error}`}>
              <Button small onClick={loaded.retry}>
                Try again
              </Button>
            </Problem>
          ) : (
            <Busy>Loading the whole request…</Busy>
          )}
        </div>
      )}

      <Away className="bg-sunk px-3 py-2">This cannot be answered until it is back.</Away>

      <div ref={ref} className="flex flex-wrap items-center gap-2 px-3 py-2.5">
        {!operator ? (
          <p className="text-dim">Waiting for an operator to answer.</p>
        ) : rejecting ? (
          <Note
            action={rejection}
            disabled={!canAnswer}
            onSend={(note) => resolve({ decision: "reject", feedback: note || undefined })}
            onCancel={() => setRejecting(false)}
          />
        ) : (
          <>
            <Button
              look="main"
              hint={keys ? "A" : undefined}
              className="aria-disabled:opacity-60"
              disabled={!canApprove}
              aria-disabled={!settled}
              onClick={approve}
            >
              {kind === "question" ? "Send answer" : "Approve"}
            </Button>
            <Button hint={keys ? "R" : undefined} disabled={!canAnswer} aria-disabled={!settled} onClick={reject}>
              {rejection} with a note
            </Button>
            {onlyPlans && (
              <p className="text-xs text-dim">The profile allows only planning. Take this plan to another session.</p>
            )}
            {kind === "plan" && !onlyPlans && (
              <Picker label="Mode once approved" value={mode} options={modesFor(false, limits)} onChange={setMode}>
                Then continue in {modeName(mode)} mode
              </Picker>
            )}
          </>
        )}
        {error && (
          <div className="w-full">
            <Problem message={error} />
          </div>
        )}
      </div>
    </article>
  );
}

function Waiting({ interaction: { createdAt, expiresAt } }: { interaction: Interaction }) {
  const now = useNow(expiresAt ? 1000 : undefined);
  const waited = now - Date.parse(createdAt);
  return (
    <span className="ml-auto text-xs text-dim tabular-nums">
      {expiresAt
        ? `Expires in ${duration(Date.parse(expiresAt) - now)}`
        : waited < 60_000
          ? "Just now"
          : `Waiting for ${duration(waited)}`}
    </span>
  );
}
