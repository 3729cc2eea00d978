import { expect, test } from "vitest";
import { looksLikeCommand } from "./commands";

test("a leading ! is a command, unless it begins a Markdown image", () => {
  const texts = ["!ls", "! ls", "![ -f a ] && cat a", "![](a.png)", "![a [b]\nc](a.png) Why?", " !ls", "ls!"];
  expect(texts.filter(looksLikeCommand)).toEqual(texts.slice(0, 3));
});
