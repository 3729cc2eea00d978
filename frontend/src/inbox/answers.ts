// What has been written on a request's card. The request is stored beside it, so that the card can stay
// when the request expires or is answered elsewhere.

import { useEffect } from "react";
import type { Interaction, Mode, PlanComment, Verdict } from "../protocol.gen";
import { takeOldPlanComments } from "../unsent/migrate";
import { listUnsent, readUnsent, useUnsent, useUnsentRevision, writeUnsent } from "../unsent/store";
import type { Passage } from "./comments";
import type { Replies } from "./replies";

export interface Answer {
  /** The decision for which the note's field is open. */
  noting?: Verdict;
  note?: string;
  replies?: Replies;
  comments?: (Passage & PlanComment)[];
  /** The comment that is being written. If it is `picked` from a list, its passage can be exchanged. */
  comment?: { passage: Passage; picked: boolean; text: string };
  /** The mode chosen for after a plan. It holds only while the session is in the mode that it was in then. */
  mode?: { chosen: Mode; was?: Mode };
}

type Named = Pick<Interaction, "id" | "sessionId">;

const blank: Answer = {};
const requestPrefix = "request.";
const answerSlot = ({ id, sessionId }: Named) => ({ sessionId, name: `answer.${id}` });
const requestSlot = ({ id, sessionId }: Named) => ({ sessionId, name: requestPrefix + id });

export function forgetAnswer(request: Named) {
  writeUnsent(answerSlot(request), undefined);
  writeUnsent(requestSlot(request), undefined);
}

function changeAnswer(request: Interaction, change: Answer) {
  const next = { ...readUnsent<Answer>(answerSlot(request)), ...change };
  if (JSON.stringify(next) === "{}") return forgetAnswer(request);
  if (!readUnsent(requestSlot(request))) writeUnsent(requestSlot(request), { ...request, planDiff: undefined });
  writeUnsent(answerSlot(request), next);
}

export function useAnswer(request: Interaction): [Answer, (change: Answer) => void] {
  const [answer] = useUnsent(answerSlot(request), blank);
  useEffect(() => {
    const comments = takeOldPlanComments<Passage & PlanComment>(request.id);
    if (comments) changeAnswer(request, { comments });
  }, [request]);
  return [answer, (change) => changeAnswer(request, change)];
}

/** All that was typed for a request, as one text. */
export function writtenIn({ note, replies = {}, comments = [], comment }: Answer) {
  const allComments = comment ? [...comments, { ...comment.passage, text: comment.text }] : comments;
  const parts = [
    note,
    ...Object.values(replies).map((reply) => reply?.typed),
    ...allComments.map(({ quote, text }) => text && `> ${quote}\n\n${text}`),
  ];
  return parts.filter((part) => part?.trim()).join("\n\n");
}

/** That, after what was ticked. */
export function answeredIn(answer: Answer) {
  const ticked = Object.values(answer.replies ?? {}).map((reply) => reply?.chosen.join(", "));
  return [...ticked, writtenIn(answer)].filter(Boolean).join("\n\n");
}

/** The requests whose cards have text or an open field, whether or not they are still waiting. */
export function useBegunRequests() {
  useUnsentRevision();
  return listUnsent().flatMap((slot) => {
    const request = slot.name.startsWith(requestPrefix) ? readUnsent<Interaction>(slot) : undefined;
    const answer = request && readUnsent<Answer>(answerSlot(request));
    return answer && (answer.noting || answer.comment || writtenIn(answer)) ? request : [];
  });
}

/** How a request that no longer waits is listed, given the last few that were decided. */
export const asEnded = (request: Interaction, decided: Interaction[]): Interaction =>
  decided.find(({ id }) => id === request.id) ?? { ...request, status: "withdrawn" };
