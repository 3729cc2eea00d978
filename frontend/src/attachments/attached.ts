import type { Attachment } from "../protocol.gen";

/** An image or a file that has been uploaded for a prompt. */
export type Attached = Pick<Attachment, "type" | "name" | "blobId" | "bytes">;

export const keyOf = ({ blobId, name }: Attached) => `${blobId} ${name}`;

/** Joins two lists, with each attachment once. */
export const joined = (first: Attached[], second: Attached[]) => [
  ...new Map([...first, ...second].map((one) => [keyOf(one), one])).values(),
];

export const without = (all: Attached[], removed: Attached[]) =>
  all.filter((one) => !removed.map(keyOf).includes(keyOf(one)));
