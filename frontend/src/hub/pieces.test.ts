import { expect, test } from "vitest";
import { Pieces } from "./pieces";

const piece = (mark: number, number: number, bytes: Iterable<number>) =>
  new Uint8Array([mark, 0, 0, 0, number, ...bytes]).buffer;

test("messages whose pieces are mixed come out whole, also when a letter is split", () => {
  const pieces = new Pieces();
  const word = new TextEncoder().encode("日本");
  const results = [
    pieces.add(piece(1, 1, word.slice(0, 4))),
    pieces.add(piece(1, 2, word)),
    pieces.add(piece(3, 2, [])),
    pieces.add(piece(2, 1, word.slice(4))),
  ];
  expect(results).toEqual([undefined, undefined, undefined, "日本"]);
});
