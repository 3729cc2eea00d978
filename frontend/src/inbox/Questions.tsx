import { useId, useRef, useState } from "react";
import type { Halt, Question } from "../protocol.gen";
import { Kbd } from "../ui/Button";
import { useComposition, useKeys } from "../ui/keys";
import { Visible } from "../ui/Visible";
import { fitsFormat, type Replies, type Reply } from "./replies";

const blank: Reply = { chosen: [], typed: "" };

/** A reply once an option has been pressed. */
function choosing({ multiple }: Question, label: string, { chosen, typed } = blank): Reply {
  if (!multiple) return { chosen: [label], typed: "" };
  return { typed, chosen: chosen.includes(label) ? chosen.filter((other) => other !== label) : [...chosen, label] };
}

interface FormProps {
  title: string;
  questions: Question[];
  replies: Replies;
  disabled: boolean;
  /** Set if Switchboard asks it, having stopped the session. */
  halt?: Halt;
  /** Whether the digits choose options. */
  keys: boolean;
  onChange(replies: Replies): void;
  onEnter(): void;
}

export function QuestionForm({ title, questions, replies, disabled, halt, keys, onChange, onEnter }: FormProps) {
  const form = useRef<HTMLFieldSetElement>(null);
  // The digits are for the question that has the focus, and pass to the next once its one choice is made.
  const withOptions = questions.filter(({ options }) => options.length > 0);
  const [numberedId, setNumberedId] = useState(withOptions[0]?.id);
  const numbered = keys ? withOptions.find(({ id }) => id === numberedId) : undefined;

  function choose(question: Question, label: string, at: number) {
    onChange({ ...replies, [question.id]: choosing(question, label, replies[question.id]) });
    // Tab then goes on from there.
    form.current?.querySelectorAll("fieldset")[questions.indexOf(question)]?.querySelectorAll("input")[at]?.focus();
    const next = withOptions[withOptions.indexOf(question) + 1];
    if (next && !question.multiple) setNumberedId(next.id);
  }
  const digits = numbered?.options.slice(0, 9).map(({ label }, at) => [at + 1, () => choose(numbered, label, at)]);
  useKeys(Object.fromEntries(digits ?? []));

  return (
    <fieldset ref={form} disabled={disabled} className="min-w-0 space-y-4 p-3.5">
      {(questions.length !== 1 || halt) && (
        <p className="verbatim">
          <Visible>{title}</Visible>
        </p>
      )}
      {questions.map((question) => (
        <QuestionField
          key={question.id}
          question={question}
          ownWords={halt && ownWordsFor[halt.reason]}
          numbered={question === numbered}
          onFocus={() => question.options.length > 0 && setNumberedId(question.id)}
          optional={!question.required && questions.some(({ required }) => required)}
          reply={replies[question.id]}
          onChange={(reply) => onChange({ ...replies, [question.id]: reply })}
          onEnter={onEnter}
        />
      ))}
    </fieldset>
  );
}

const ownWordsFor: Record<Halt["reason"], string> = {
  budget: "Or another amount",
  dailyBudget: "Or another amount",
  loop: "Or tell it what to do instead",
  room: "Or tell it something as it goes on",
};

interface Props {
  question: Question;
  /** What the field beside its options is for, if not an answer in the person's own words. */
  ownWords?: string;
  /** Whether to say that it may be left out. */
  optional: boolean;
  /** Whether the digits choose its options. */
  numbered: boolean;
  reply?: Reply;
  onFocus(): void;
  onChange(reply: Reply): void;
  onEnter(): void;
}

function QuestionField({ question, ownWords, optional, numbered, reply = blank, onFocus, onChange, onEnter }: Props) {
  const { text, options, multiple, freeText, format } = question;
  const { chosen, typed } = reply;
  const group = useId();
  const { isComposing, onCompositionEnd } = useComposition();
  const fits = fitsFormat(question, typed);
  const hint = format
    ? format === "integer"
      ? "A whole number"
      : "A number"
    : options.length > 0
      ? (ownWords ?? "Or in your own words")
      : "Your answer";

  return (
    <fieldset className="min-w-0 space-y-1.5" onFocus={onFocus}>
      <legend className="verbatim mb-2 font-medium">
        <Visible>{text}</Visible>
        {optional && <span className="ml-2 text-xs font-normal text-dim">optional</span>}
      </legend>
      {options.map(({ label, description }, at) => (
        <label key={label} className="choice">
          <input
            type={multiple ? "checkbox" : "radio"}
            name={group}
            className="mt-1"
            checked={chosen.includes(label)}
            onChange={() => onChange(choosing(question, label, reply))}
          />
          <span className="min-w-0 wrap-anywhere">
            <Visible>{label}</Visible>
            {description && (
              <span className="block text-xs text-dim">
                <Visible>{description}</Visible>
              </span>
            )}
          </span>
          {numbered && at < 9 && (
            <span aria-hidden className="mt-0.5 ml-auto flex text-dim max-md:hidden">
              <Kbd>{at + 1}</Kbd>
            </span>
          )}
        </label>
      ))}
      {(freeText || options.length === 0) && (
        <input
          className="field px-3 py-2"
          aria-label={hint}
          aria-invalid={!fits}
          placeholder={hint}
          value={typed}
          onChange={({ target }) => onChange({ chosen: multiple ? chosen : [], typed: target.value })}
          onCompositionEnd={onCompositionEnd}
          onKeyDown={(event) => event.key === "Enter" && !isComposing(event) && onEnter()}
        />
      )}
      {!fits && <p className="text-xs text-bad">{hint} is needed here.</p>}
    </fieldset>
  );
}
