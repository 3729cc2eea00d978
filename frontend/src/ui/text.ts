/** Controls, format and direction marks, fillers and odd spaces: all but tab, newline, space and an emoji's colour mark. */
export const unseen =
  /(?![\t\n ]|(?<=\p{Extended_Pictographic})\uFE0F)[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

export const codePoint = (character: string) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, "0")}`;

/** Spells out the characters that a reader could not see. */
export const reveal = (text: string) => text.replace(unseen, (character) => `‹${codePoint(character)}›`);

/** The same for prose, in which a line may end as it does on Windows. */
export const revealProse = (text: string) => reveal(text.replaceAll("\r\n", "\n"));

// biome-ignore lint/suspicious/noControlCharactersInRegex: terminal escapes are made of them
const escapes = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\)|[ -/]*[0-~])/g;

/** A program's output without its colours and cursor movements. */
export const stripEscapes = (text: string) => text.replace(escapes, "").replace(/\r\n?/g, "\n");

/** Matches any of some texts, literally and in any case. Splitting by it keeps the matches, at the odd places. */
export function anyOf(texts: string[], flags = "") {
  const literal = texts
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((text) => text.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
  return new RegExp(`(${literal.join("|") || "(?!)"})`, `iu${flags}`);
}
