import { createContext } from "react";
import type { Attachment } from "../protocol.gen";

/** The pictures that the session's machine found for the reply beneath. Nothing else is ever loaded. */
export const ReplyPictures = createContext<Attachment[] | undefined>(undefined);

const markdownImage = /(\[?)!\[[^\]\n]{0,500}\]\(\s*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\)){1,2000}))/g;

/** The path that a Markdown address stands for. */
export function pathOf(address: string) {
  try {
    return decodeURIComponent(address);
  } catch {
    return address;
  }
}

/** A reply's pictures, without those that its Markdown puts in their place. One inside a link has no such place. */
export function notEmbedded(text: string, pictures: Attachment[] = []) {
  if (pictures.length === 0) return pictures;
  const embedded = [...text.matchAll(markdownImage)].flatMap(([, inLink, bracketed, plain]) =>
    inLink ? [] : pathOf(bracketed ?? plain ?? ""),
  );
  return pictures.filter(({ path }) => !path || !embedded.includes(path));
}
