import type { Entry } from "../protocol.gen";

/** Whether a text begins with `!`, other than as a Markdown image does. */
export const looksLikeCommand = (text: string) => text.startsWith("!") && !/^!\[.*?\]\(/s.test(text);

/** Whether an entry is a command of the operator's, or its output. A plugin's entries are local too. */
export const isShell = ({ local, kind, text }: Entry) =>
  Boolean(local) && (kind === "tool" || (kind === "user" && text.startsWith("!")));
