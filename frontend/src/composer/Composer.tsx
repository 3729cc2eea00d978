import { Paperclip } from "lucide-react";
import { type KeyboardEvent, useEffect, useId, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { AttachedList } from "../attachments/AttachedList";
import type { Attached } from "../attachments/attached";
import { Picker } from "../attachments/Picker";
import { deliver } from "../attachments/upload";
import { useIntake } from "../attachments/useIntake";
import { useByHand } from "../changes/useByHand";
import { CommandNote } from "../command/CommandNote";
import { looksLikeCommand } from "../command/commands";
import { useAgent, useAgentTitle, useCatalog, useHub, useReachable } from "../hub/context";
import { kindOf, messageOf } from "../hub/errors";
import { useAccess } from "../profiles/useAccess";
import type { AgentState, Behavior, Session, Turn } from "../protocol.gen";
import { mayPlan } from "../session/modes";
import { Button, IconButton } from "../ui/Button";
import { modifier, useComposition } from "../ui/keys";
import { Problem } from "../ui/Problem";
import { useHasFocus } from "../ui/pane";
import { Busy } from "../ui/Status";
import { toast } from "../ui/toasts";
import { CommandNotes, hasNotes } from "./CommandNotes";
import { clearSent, draftOf, editDraft, sealDraft, useDraft } from "./drafts";
import { Settings } from "./Settings";
import { Suggestions } from "./Suggestions";
import { copyReply, isCopy } from "./useCommands";
import { type Suggestion, useCompletion } from "./useCompletion";
import { useDraftMark } from "./useDraftMark";
import { useFocusHome } from "./useFocusHome";
import { useRecall } from "./useRecall";

interface Props {
  session: Session;
  agent: AgentState;
  running?: Turn;
  lastReply?: string;
  /** The prompts of the transcript, oldest first. */
  earlier(): string[];
  onSent(): void;
}

export function Composer({ session, agent, running, lastReply, earlier, onSent }: Props) {
  const hub = useHub();
  const sessionId = session.id;
  const title = useAgentTitle(session.agent);
  const preset = useAgent(session.agent);
  const can = agent.capabilities ?? preset?.capabilities;
  const prefersSteer = useCatalog()?.defaultBehavior === "steer";

  const { text, attachments, profile, asPrompt } = useDraft(sessionId);
  const byHand = useByHand(session);
  const bang = looksLikeCommand(text);
  const runs = bang && byHand && !asPrompt;
  const field = useRef<HTMLTextAreaElement>(null);
  const listId = useId();
  const [caret, setCaret] = useState(0);
  const [sending, setSending] = useState(false);
  const [problem, setProblem] = useState<string>();
  const access = useAccess(session.profiles);
  let refusal: string | undefined;
  if (!access.limits) refusal = "It is not known whether this session’s profile allows attachments.";
  else if (!access.images) refusal = "This session’s profile allows no images or files.";
  const setAttachments = (attachments: Attached[]) => editDraft(sessionId, () => ({ attachments }));
  const intake = useIntake({
    read: () => draftOf(sessionId).attachments,
    write: setAttachments,
    refusal,
    report: setProblem,
  });
  const completion = useCompletion(sessionId, runs ? "" : text.slice(0, caret), agent);
  const noted = completion.commands && hasNotes(completion.commands) ? completion.commands : undefined;
  const { isComposing, onCompositionEnd } = useComposition();

  const recall = useRecall(sessionId, earlier);
  const hasFocus = useHasFocus();

  useFocusHome(field);
  useDraftMark(session, text !== "" || attachments.length > 0);

  // What was said about a send that could not get through is out of date once it could.
  const reachable = useReachable();
  const undelivered = useRef(false);
  useEffect(() => {
    if (reachable && undelivered.current) setProblem(undefined);
  }, [reachable]);

  const canSend = !sending && (text.trim() !== "" || attachments.length > 0 || intake.uploading > 0);
  const hasFile = attachments.some(({ type }) => type === "file");
  // A running turn cannot be put under another profile.
  const canSteer = Boolean(running && can?.steer && !profile && !running.shell && !runs);
  const enterSteers = canSteer && prefersSteer;

  async function send(steer: boolean) {
    if (!canSend) return;
    const behavior: Behavior = steer ? "steer" : running ? "followUp" : "newTurn";
    setSending(true);
    setProblem(undefined);
    field.current?.focus();
    // Any edit takes the draft's id away, and so ends the repeats of what it was.
    const isUnedited = () => draftOf(sessionId).turnId !== undefined;
    try {
      // If a file could not be attached, the message waits, and the problem says why.
      if (intake.uploading > 0 && !(await intake.finish())) return;
      const draft = sealDraft(sessionId);
      if (runs) {
        await hub.insist("shell/run", { sessionId, turnId: draft.turnId, command: draft.text.slice(1) }, isUnedited);
        clearSent(sessionId, { text: draft.text, attachments: [] });
        return onSent();
      }
      if (isCopy(draft.text)) {
        await copyReply(hub, sessionId, lastReply);
        return clearSent(sessionId, { text: draft.text, attachments: [] });
      }
      const inputs = await deliver(hub, sessionId, draft.attachments, agent.capabilities?.images);
      const { status } = await hub.insist(
        "turn/start",
        {
          sessionId,
          turnId: draft.turnId,
          text: draft.text,
          attachments: inputs,
          behavior,
          options: draft.profile ? { profile: draft.profile } : undefined,
          expectedTurnId: steer ? running?.id : undefined,
        },
        isUnedited,
      );
      if (status === "stale")
        return setProblem("That turn ended before it could be steered. Send this as a new message.");
      if (steer && status === "queued") toast(`${title} could not take that in mid-turn, so it is queued.`);
      clearSent(sessionId, draft);
      hub.setWake(sessionId, undefined);
      onSent();
    } catch (error) {
      undelivered.current = kindOf(error) === "machine_offline";
      const inDoubt = isUnedited()
        ? " Send it again as it is: it will not run twice."
        : " The message may have arrived as it was before your edit.";
      const advice = kindOf(error) === "outcome_unknown" ? inDoubt : "";
      setProblem(messageOf(error).replace(/\.?$/, ".") + advice);
    } finally {
      setSending(false);
    }
  }

  function take(suggestion: Suggestion) {
    const before = completion.complete(suggestion);
    flushSync(() => {
      editDraft(sessionId, () => ({ text: before + text.slice(caret) }));
      setCaret(before.length);
    });
    field.current?.setSelectionRange(before.length, before.length);
  }

  const suggestion = completion.suggestions[completion.at];
  function onKeyDown(event: KeyboardEvent<HTMLTextAreaElement>) {
    if (isComposing(event) || event.shiftKey) return;
    const { key } = event;
    // A command that is typed in full and hints at no arguments has nothing left to complete.
    const finished = suggestion?.source && suggestion.text === text && !suggestion.hint;
    if (suggestion && ((key === "Enter" && !finished) || key === "Tab")) take(suggestion);
    else if (suggestion && (key === "ArrowDown" || key === "ArrowUp")) completion.move(key === "ArrowUp" ? -1 : 1);
    else if (key === "Escape") suggestion || noted ? completion.dismiss() : field.current?.blur();
    else if (key === "Enter") void send(canSteer && enterSteers !== (event.ctrlKey || event.metaKey));
    else if (!recall(event)) return;
    event.preventDefault();
  }

  function openPicker(pick: () => void) {
    if (!matchMedia("(pointer: coarse)").matches) field.current?.focus();
    pick();
  }

  return (
    <>
      {problem && <Problem message={problem} />}
      <div
        className={`relative rounded-xl border bg-raised shadow-xs has-[textarea:focus]:border-accent/70  ${intake.dragging ? "border-dashed border-accent" : ""}`}
      >
        {(suggestion || noted) && (
          <Suggestions id={listId} suggestions={completion.suggestions} at={completion.at} onTake={take}>
            {noted && <CommandNotes session={session} commands={noted} />}
          </Suggestions>
        )}
        {bang && <CommandNote id={`${listId}-note`} session={session} runs={runs} allowed={byHand} />}
        <AttachedList attachments={attachments} className="px-3.5 pt-3.5" onChange={setAttachments} />
        {/* The hidden copy gives the field its height: WebKitGTK has no `field-sizing`. */}
        <div className={`relative ${runs ? "font-mono text-[12.5px]" : ""}`}>
          <div aria-hidden className="verbatim invisible max-h-[40vh] min-h-[60px] overflow-hidden px-3.5 pt-3 pb-1">
            {`${text.slice(0, 10_000)} `}
          </div>
          <textarea
            ref={field}
            id={hasFocus ? "composer" : undefined}
            aria-label="Message"
            aria-describedby={bang ? `${listId}-note` : undefined}
            aria-controls={suggestion && listId}
            aria-activedescendant={suggestion && `${listId}-${completion.at}`}
            placeholder={
              intake.dragging
                ? "Drop to attach"
                : `Message ${title}. ${refusal ? "" : "Drop a file, "}/ for commands, @ for files${byHand ? ", ! for the shell" : ""}`
            }
            className="absolute inset-0 size-full resize-none px-3.5 pt-3 pb-1 outline-none"
            value={text}
            onChange={({ target }) => {
              editDraft(sessionId, () => ({ text: target.value }));
              setCaret(target.selectionStart);
            }}
            onSelect={({ currentTarget }) => setCaret(currentTarget.selectionStart)}
            onKeyDown={onKeyDown}
            onCompositionEnd={onCompositionEnd}
            onPaste={intake.onPaste}
          />
        </div>
        <div className="flex flex-wrap items-center gap-x-0.5 gap-y-1 px-2 pb-2">
          {!refusal && (
            <Picker onPick={intake.take}>
              {(pick) => <IconButton icon={Paperclip} label="Attach files" onClick={() => openPicker(pick)} />}
            </Picker>
          )}
          <Settings session={session} agent={agent} canPlan={agent.capabilities?.plan ?? mayPlan(preset)} />
          <div className="ml-auto flex items-center gap-2">
            {intake.uploading > 0 && <Busy>{sending ? "Uploading, then sending…" : "Uploading…"}</Busy>}
            {sending && intake.uploading === 0 && hasFile && <Busy>Sending…</Busy>}
            {canSteer && (
              <Button
                small
                className="px-3"
                look={enterSteers ? "main" : "plain"}
                title="Give this to the agent now, in the running turn"
                hint={enterSteers ? "↵" : `${modifier} ↵`}
                disabled={!canSend}
                onClick={() => send(true)}
              >
                Steer
              </Button>
            )}
            <Button
              small
              className="px-3"
              look={enterSteers ? "plain" : "main"}
              title={running && "Send this when the running turn completes"}
              hint={enterSteers ? `${modifier} ↵` : "↵"}
              disabled={!canSend}
              onClick={() => send(false)}
            >
              {running ? "Queue" : runs ? "Run" : "Send"}
            </Button>
          </div>
        </div>
      </div>
    </>
  );
}
