import type { Session } from "../protocol.gen";

/** Whether a session only tells of a scheduled run that did not start, and so has no turn to continue. */
export const onlyReports = ({ scheduled, firstPrompt }: Session) => Boolean(scheduled?.notRun) && !firstPrompt;
