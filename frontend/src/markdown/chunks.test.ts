import { expect, test } from "vitest";
import { chunks } from "./chunks";

const paragraph = `${"word ".repeat(400)}\n\n`;
const texts = (text: string) => chunks(text).map((chunk) => chunk.text);

test("cuts between paragraphs and loses nothing", () => {
  expect(texts(`${paragraph}${paragraph}end`)).toEqual([paragraph, paragraph, "end"]);
});

test("cuts a text that grows, or is replaced, as it would cut it afresh", () => {
  const whole = `${paragraph.repeat(3)}12. item\n\n\`\`\`\n${paragraph}\`\`\`\n\n${paragraph}end`;
  let cuts = chunks(`other ${whole}`);
  for (let end = 0; end <= whole.length; end++) {
    cuts = chunks(whole.slice(0, end), cuts);
    expect(cuts).toEqual(chunks(whole.slice(0, end)));
  }
});

test("a cut that did not change is the same object, so that it is not parsed again", () => {
  const before = chunks(`${paragraph}${paragraph}en`);
  const after = chunks(`${paragraph}${paragraph}end`, before);
  expect(after.map((cut, at) => cut === before[at])).toEqual([true, true, false]);
});

test.each([
  ["a fence", `\`\`\`\n${paragraph}code\n\`\`\``],
  ["a fence within a longer fence", `\`\`\`\`\n\`\`\`\n${paragraph}code\n\`\`\`\``],
  ["a list", `1. ${paragraph}2. next`],
  ["a list item", `- ${paragraph}  more`],
])("does not cut %s", (_, block) => {
  expect(texts(`${block}\n\nafter`)).toEqual([`${block}\n\n`, "after"]);
});
