import { useEffect, useState } from "react";
import { useByOperator } from "../command/useByOperator";
import { modeWithin } from "../hub/access";
import { useCan, useCatalog, useHub, useHubState, useReachable } from "../hub/context";
import { useAccess } from "../profiles/useAccess";
import type { Interaction, Mode, Verdict } from "../protocol.gen";
import { modeName, modesFor } from "../session/modes";
import { show } from "../shell/navigation";
import { isRun } from "../teams/membership";
import { Button } from "../ui/Button";
import { plural } from "../ui/format";
import { useKeys } from "../ui/keys";
import { Picker } from "../ui/Menu";
import { Problem } from "../ui/Problem";
import { endText, hold, onPress, useIsHeld } from "../ui/typing";
import { useAnswer } from "./answers";
import { Frame } from "./Frame";
import { Note } from "./Note";
import { Plan } from "./Plan";
import { QuestionForm } from "./Questions";
import { answersOf, firstReplies } from "./replies";
import { Unanswered } from "./Unanswered";
import { useResolve } from "./useResolve";
import { useSettled } from "./useSettled";
import { useWhole } from "./useWhole";

/** What the list does around a decision by key, which is held for a moment. */
export interface Triage {
  /** Goes on to the next row. */
  next(): void;
  /** Comes back, because the decision was dropped. */
  back(): void;
}

/** Switchboard itself asks about a large summary and about a stranger's settings, which only a person can allow. */
const needsAPerson = ({ tool }: Interaction) =>
  tool?.kind === "other" && ["summary", "agent_settings"].includes(tool.name);

interface Props {
  interaction: Interaction;
  /** With this, single keys act on it. */
  triage?: Triage;
  /** Set if it has its view to itself, so that a long plan's buttons can stay at the foot of that. */
  alone?: boolean;
}

/**
 * A request, and the means to answer it. It never takes the focus. Key it by the interaction's id,
 * so that nothing typed for one request is sent for another.
 */
export function Card({ interaction, triage, alone }: Props) {
  const hub = useHub();
  const reachable = useReachable();
  const operator = useCan("operator", interaction.sessionId);
  const { id, sessionId, kind, title, planDiff, halt, questions = [] } = interaction;
  const session = useHubState((state) => state.sessions[sessionId]);
  const loaded = useWhole(interaction);
  const { whole } = loaded;
  const { resolve, sending, error } = useResolve(interaction);
  const ended = interaction.status !== "pending" && !sending;
  const held = useIsHeld(id);

  const [answer, change] = useAnswer(interaction);
  const { noting, note = "", replies = firstReplies(interaction) } = answer;
  /** Whether the note was opened here, and not in another tab or on an earlier visit. */
  const [opened, setOpened] = useState(false);
  const access = useAccess(session?.profiles);
  const outdated = Boolean(answer.mode && session && answer.mode.was !== session.mode);
  useEffect(() => {
    if (outdated) change({ mode: undefined });
  });
  const chosenMode = outdated ? undefined : answer.mode?.chosen;
  const afterPlanning = useCatalog()?.defaultMode === "sandbox" ? "sandbox" : "ask";
  const mode = modeWithin(access, chosenMode ?? (session && session.mode !== "plan" ? session.mode : afterPlanning));
  const chooseMode = (chosen: Mode) => change({ mode: { chosen, was: session?.mode } });
  const onlyPlans = kind === "plan" && mode === "plan";
  const { byOperator } = useByOperator(interaction);
  const rulesApply = kind === "approval" && !byOperator && !isRun(session) && !needsAPerson(interaction);
  const mayMakeRule = useHubState(({ under }) => !under) && rulesApply;
  const { ref, settled, guard } = useSettled(`${id} ${Boolean(whole)} ${reachable} ${Boolean(answer.comment)}`);

  const answers = kind === "question" ? answersOf(questions, replies) : undefined;
  const comments = (answer.comments ?? []).map(({ quote, text }) => ({ quote, text }));
  const canAnswer = operator && reachable && !sending && !ended && !held && !answer.comment;
  const canApprove = canAnswer && whole && !onlyPlans && (kind !== "question" || answers);

  function decide(decision: Verdict, feedback?: string) {
    const common = { decision, feedback: feedback || undefined, comments: kind === "plan" ? comments : undefined };
    if (decision === "reject") return resolve(common);
    // Without a choice made here, the hub goes by the session's mode as it is by then.
    return resolve({ ...common, answers, mode: kind === "plan" && chosenMode ? mode : undefined });
  }

  function openNote(decision: Verdict) {
    setOpened(true);
    change({ noting: decision });
  }

  const approve = () => decide("approve");
  const reject = guard(() => canAnswer && openNote("reject"));
  // A halted agent has ended, and there is nobody to read a note.
  const leave = () => decide("reject");
  const stop = guard(() => canAnswer && hold({ subject: id, run: leave, onDrop: triage?.back }) && triage?.next());
  const always = () => show({ kind: "allow", hub, machineId: session?.machineId, interaction });
  const sendAnswer = guard(() => {
    endText();
    return canApprove && approve();
  });
  const keys = {
    a: guard(() => canApprove && hold({ subject: id, run: approve, onDrop: triage?.back }) && triage?.next()),
    w: guard(() => canAnswer && mayMakeRule && hold({ subject: "rule", run: always })),
  };
  useKeys(triage ? { ...(noting ? {} : keys), r: noting ? () => setOpened(true) : halt ? stop : reject } : {});

  const rejection = kind === "question" ? "Decline" : "Reject";
  const commented = comments.length > 0 ? `with ${plural(comments.length, "comment")}` : undefined;
  const hint = (key: string) => (triage ? key : undefined);
  const body =
    kind === "question" ? (
      <QuestionForm
        title={title}
        questions={questions}
        replies={replies}
        disabled={!operator || held}
        halt={halt}
        keys={Boolean(triage) && canAnswer && !noting}
        onChange={(replies) => change({ replies })}
        onEnter={sendAnswer}
      />
    ) : (
      kind === "plan" &&
      whole?.plan && (
        <Plan
          plan={whole.plan}
          diff={planDiff}
          review={operator ? { ...answer, change } : undefined}
          keys={Boolean(triage)}
        />
      )
    );

  const buttons = (
    <>
      <Button
        look="main"
        hint={hint("A")}
        className="aria-disabled:opacity-60"
        disabled={!canApprove}
        aria-disabled={!settled}
        onClick={guard(onPress(id, approve))}
      >
        {halt ? "Continue" : kind === "question" ? "Send answer" : commented ? `Approve ${commented}` : "Approve"}
      </Button>
      <Button
        hint={hint("R")}
        disabled={!canAnswer}
        aria-disabled={!settled}
        onClick={halt ? guard(onPress(id, leave)) : reject}
      >
        {halt ? "Leave it stopped" : `${rejection} ${commented ?? (note ? "with your note" : "with a note")}`}
      </Button>
      {mayMakeRule && (
        <Button
          hint={hint("W")}
          disabled={!canAnswer}
          aria-disabled={!settled}
          onClick={guard(onPress("rule", always))}
        >
          Always allow…
        </Button>
      )}
      {onlyPlans && (
        <p className="text-xs text-dim">The profile allows only planning. Take this plan to another session.</p>
      )}
      {kind === "plan" && !onlyPlans && (
        <>
          <Button disabled={!canApprove} aria-disabled={!settled} onClick={guard(() => openNote("approve"))}>
            Approve with a note
          </Button>
          <Picker label="Mode once approved" value={mode} options={modesFor(false, access)} onChange={chooseMode}>
            Then continue in {modeName(mode)} mode
          </Picker>
        </>
      )}
      {held && !sending && (
        <p role="status" className="text-xs text-dim">
          {halt ? "Answering" : "Approving"}… Esc undoes it.
        </p>
      )}
    </>
  );

  return (
    <Frame interaction={interaction} ended={ended} loaded={loaded} body={body}>
      <div
        ref={ref}
        className={`flex flex-wrap items-center gap-2 px-3 py-2.5 ${alone && kind === "plan" ? "bottom-0 z-10 bg-raised shadow-[0_-1px_var(--color-line)] md:sticky" : ""}`}
      >
        {!operator && !ended && <p className="text-dim">Waiting for an operator to answer.</p>}
        {(ended ? noting || note : operator && noting) && (
          <Note
            action={ended ? undefined : noting === "approve" ? "Approve" : rejection}
            placeholder={noting === "approve" || commented ? "Anything else for the agent (optional)" : undefined}
            focused={opened}
            disabled={noting === "approve" ? !canApprove : !canAnswer}
            value={note}
            onChange={(note) => change({ note: note || undefined })}
            onSend={(note) => noting && decide(noting, note)}
            onCancel={() => change({ noting: undefined })}
          />
        )}
        {ended ? <Unanswered interaction={interaction} answer={answer} /> : operator && !noting && buttons}
        {error && !ended && (
          <div className="w-full">
            <Problem message={error} />
          </div>
        )}
      </div>
    </Frame>
  );
}
