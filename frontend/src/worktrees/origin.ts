import type { Session } from "../protocol.gen";

/** The folder by which a session is known: for one in a worktree, the folder that the worktree stands for. */
export const originOf = ({ workspace, worktree }: Session) => worktree?.origin ?? workspace;
