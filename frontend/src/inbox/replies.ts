import type { Interaction, Question } from "../protocol.gen";

export interface Reply {
  chosen: string[];
  typed: string;
}

export type Replies = Partial<Record<string, Reply>>;

const answerOf = (reply?: Reply) => [...(reply?.chosen ?? []), reply?.typed.trim() ?? ""].filter(Boolean);

export const fitsFormat = ({ format }: Question, text = "") =>
  !format || !text.trim() || (format === "integer" ? /^-?\d+$/.test(text.trim()) : Number.isFinite(Number(text)));

/** The answers to send, once there are some and every question has what it needs. */
export function answersOf(questions: Question[], replies: Replies) {
  const answers: Record<string, string[]> = {};
  for (const question of questions) {
    const answer = answerOf(replies[question.id]);
    if (!fitsFormat(question, replies[question.id]?.typed) || (question.required && answer.length === 0))
      return undefined;
    if (answer.length > 0) answers[question.id] = answer;
  }
  return questions.length === 0 || Object.keys(answers).length > 0 ? answers : undefined;
}

/** A card's replies before any is given. A halt's only option is chosen, since Continue means just that. */
export function firstReplies({ halt, questions = [] }: Pick<Interaction, "halt" | "questions">): Replies {
  const [question] = questions;
  if (!halt || question?.options.length !== 1) return {};
  return { [question.id]: { chosen: question.options.map(({ label }) => label), typed: "" } };
}
