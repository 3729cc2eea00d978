import { useState } from "react";
import { useByOperator } from "../command/useByOperator";
import type { Params } from "../hub/connection";
import { useCan, useHub, useHubState, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { cap } from "../profiles/limits";
import { useLimits } from "../profiles/useProfiles";
import type { Interaction, Mode } from "../protocol.gen";
import { modeName, modesFor } from "../session/modes";
import { show } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Picker } from "../ui/Menu";
import { Problem } from "../ui/Problem";
import { complain } from "../ui/toasts";
import { Visible } from "../ui/Visible";
import { useComments } from "./comments";
import { Frame } from "./Frame";
import { Note } from "./Note";
import { Plan } from "./Plan";
import { answersOf, choosing, QuestionField, type Replies } from "./Questions";
import { useSettled } from "./useSettled";
import { useWhole } from "./useWhole";

type Answer = Omit<Params<"interaction/resolve">, "sessionId" | "interactionId">;

/**
 * A request, and the means to answer it. It never takes the focus. Key it by the interaction's id,
 * so that nothing typed for one request is sent for another. With `keys`, single keys act on it.
 */
export function Card({ interaction, keys }: { interaction: Interaction; keys?: boolean }) {
  const hub = useHub();
  const reachable = useReachable();
  const operator = useCan("operator", interaction.sessionId);
  const { id, sessionId, kind, title, planDiff, questions = [] } = interaction;
  const session = useHubState((state) => state.sessions[sessionId]);
  const loaded = useWhole(interaction);
  const { whole } = loaded;

  const [replies, setReplies] = useState<Replies>({});
  const [chosenMode, setMode] = useState<Mode>(session && session.mode !== "plan" ? session.mode : "ask");
  const limits = useLimits(session);
  const mode = cap(limits, chosenMode);
  const onlyPlans = kind === "plan" && mode === "plan";
  const { byOperator } = useByOperator(interaction);
  const mayMakeRule = useHubState(({ under }) => !under) && kind === "approval" && !byOperator && !isRun(session);
  const review = useComments(id);
  /** The decision for which a note is being written. */
  const [noting, setNoting] = useState<Answer["decision"]>();
  const [sending, setSending] = useState(false);
  const [error, setError] = useState<string>();
  const { ref, settled, guard } = useSettled(`${id} ${Boolean(whole)} ${reachable} ${Boolean(review.draft)}`);

  const answers = kind === "question" ? answersOf(questions, replies) : undefined;
  const comments = review.comments.map(({ quote, text }) => ({ quote, text }));
  const canAnswer = operator && reachable && !sending && !review.draft;
  const canApprove = canAnswer && whole && !onlyPlans && (kind !== "question" || answers);

  async function resolve(decision: Answer["decision"], note?: string) {
    const answer: Answer = { decision, feedback: note || undefined, comments: kind === "plan" ? comments : undefined };
    if (decision === "approve") Object.assign(answer, { answers, mode: kind === "plan" ? mode : undefined });
    setSending(true);
    setError(undefined);
    try {
      const result = await hub.call("interaction/resolve", { sessionId, interactionId: id, ...answer });
      review.keep([]);
      hub.learn({ interactions: [result.interaction] });
    } catch (error) {
      // The card is about to go, so this is said where it will still be seen.
      if (kindOf(error) === "already_resolved") complain(`Your answer was not used. ${messageOf(error)}`);
      else setError(messageOf(error));
      setSending(false);
    }
  }

  const approve = guard(() => canApprove && resolve("approve"));
  const reject = guard(() => canAnswer && setNoting("reject"));
  const always = guard(() => canAnswer && show({ kind: "allow", hub, machineId: session?.machineId, interaction }));
  const sole = keys && operator && questions.length === 1 ? questions[0] : undefined;
  const numbers = sole?.options
    .slice(0, 9)
    .map(({ label }, at) => [at + 1, () => setReplies({ [sole.id]: choosing(sole, label, replies[sole.id]) })]);
  useKeys(
    keys && !noting
      ? { a: approve, r: reject, w: mayMakeRule ? always : undefined, ...Object.fromEntries(numbers ?? []) }
      : {},
  );

  const rejection = kind === "question" ? "Decline" : "Reject";
  const commented = comments.length > 0 ? `with ${plural(comments.length, "comment")}` : undefined;
  const hint = (key: string) => (keys ? key : undefined);
  const body =
    kind === "question" ? (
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
            numbered={Boolean(sole)}
            optional={!question.required && questions.some(({ required }) => required)}
            reply={replies[question.id]}
            onChange={(reply) => setReplies({ ...replies, [question.id]: reply })}
            onEnter={approve}
          />
        ))}
      </fieldset>
    ) : (
      kind === "plan" &&
      whole?.plan && <Plan plan={whole.plan} diff={planDiff} review={operator ? review : undefined} keys={keys} />
    );

  return (
    <Frame interaction={interaction} loaded={loaded} body={body}>
      <div ref={ref} className="flex flex-wrap items-center gap-2 px-3 py-2.5">
        {!operator ? (
          <p className="text-dim">Waiting for an operator to answer.</p>
        ) : noting ? (
          <Note
            action={noting === "approve" ? "Approve" : rejection}
            placeholder={noting === "approve" || commented ? "Anything else for the agent (optional)" : undefined}
            disabled={noting === "approve" ? !canApprove : !canAnswer}
            onSend={(note) => resolve(noting, note)}
            onCancel={() => setNoting(undefined)}
          />
        ) : (
          <>
            <Button
              look="main"
              hint={hint("A")}
              className="aria-disabled:opacity-60"
              disabled={!canApprove}
              aria-disabled={!settled}
              onClick={approve}
            >
              {kind === "question" ? "Send answer" : commented ? `Approve ${commented}` : "Approve"}
            </Button>
            <Button hint={hint("R")} disabled={!canAnswer} aria-disabled={!settled} onClick={reject}>
              {rejection} {commented ?? "with a note"}
            </Button>
            {mayMakeRule && (
              <Button hint={hint("W")} disabled={!canAnswer} aria-disabled={!settled} onClick={always}>
                Always allow…
              </Button>
            )}
            {onlyPlans && (
              <p className="text-xs text-dim">The profile allows only planning. Take this plan to another session.</p>
            )}
            {kind === "plan" && !onlyPlans && (
              <>
                <Button disabled={!canApprove} aria-disabled={!settled} onClick={guard(() => setNoting("approve"))}>
                  Approve with a note
                </Button>
                <Picker label="Mode once approved" value={mode} options={modesFor(false, limits)} onChange={setMode}>
                  Then continue in {modeName(mode)} mode
                </Picker>
              </>
            )}
          </>
        )}
        {error && (
          <div className="w-full">
            <Problem message={error} />
          </div>
        )}
      </div>
    </Frame>
  );
}
