import type { Page } from "@playwright/test";
import { button, card, composer, expect, inspect, sendNote, test } from "./fixtures";
import { repository } from "./repository";

const rows = (page: Page) => page.getByRole("region", { name: "To review" }).getByRole("listitem");
const finished = (page: Page) => card(page, "Finished");

test("finished turns take a reply, a commit and an archive in the inbox, and the next one comes", async ({
  page,
  daemon,
  open,
}) => {
  const { git } = repository(daemon);
  const last = await daemon.session("Last");
  await daemon.converse(last, "say Nothing to do.");
  const writer = await daemon.session("Writer", undefined, { mode: "yolo" });
  await daemon.converse(writer, "write totals.md They wrap now.\\n\nsay I wrote **totals**.");
  const talker = await daemon.session("Talker");
  await daemon.converse(talker, `say ${"A long answer. ".repeat(200)}\\n\\nShall I go on?`);
  await open();
  await expect(rows(page)).toHaveCount(3);

  await page.keyboard.press("j");
  await expect(finished(page)).toContainText("Shall I go on?");
  await expect(finished(page)).toContainText("This turn changed no file.");
  await page.keyboard.press("r");
  await expect(page.getByRole("textbox", { name: "Your reply" })).toBeFocused();
  await inspect(page, "finish-reply");
  await sendNote(page, "wait");
  await expect(finished(page)).toContainText("I wrote totals.");
  const { turns } = await daemon.call("turn/list", { sessionId: talker, active: true });
  expect(turns.map(({ text }) => text)).toEqual(["wait"]);

  await expect(finished(page).getByRole("option")).toHaveText([/totals\.md/]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("ArrowDown");
  await expect(finished(page)).toContainText("They wrap now.");
  await expect(button(page, "Commit 1 file…")).toBeVisible();
  await inspect(page, "finish");
  await page.setViewportSize({ width: 360, height: 740 });
  await inspect(page, "finish-phone");
  await page.setViewportSize({ width: 1320, height: 860 });
  await page.keyboard.press("c");
  await page.getByLabel("Commit message").fill("Describe totals");
  await expect(button(page, "Commit")).toBeEnabled();
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(finished(page)).toContainText("Nothing to do.");
  expect(git("show", "--format=%s", "--name-only")).toBe("Describe totals\n\ntotals.md");
  await expect(rows(page)).toHaveCount(1);

  await page.keyboard.press("d");
  await expect(page.getByRole("heading", { name: "Nothing needs you" })).toBeVisible();
  const isArchived = async () => Boolean((await daemon.call("session/get", { sessionId: last })).session.archivedAt);
  expect(await isArchived()).toBe(true);
  await button(page, "Undo").click();
  await expect.poll(isArchived).toBe(false);
});

test("an unsent reply waits in the composer, and is no command", async ({ page, daemon, open }) => {
  await daemon.converse(await daemon.session("Done"), "say Done.");
  await open();
  await rows(page).click();
  await button(page, "Reply").click();
  await page.keyboard.type("!important\nsecond line");
  await button(page, "Open session").click();
  await expect(composer(page)).toHaveValue("!important\nsecond line");
  await expect(button(page, "Send")).toBeVisible();
});

test("what led up to a request begins with its prompt, however long the turn", async ({ page, daemon, open }) => {
  const leadUp = page.getByRole("region", { name: "Leading up to this" });
  const sessionId = await daemon.session("Long");
  await daemon.converse(sessionId, "say An old matter.");
  await daemon.call("turn/start", { sessionId, text: "think Hm.\nask" });
  await open();
  await expect(leadUp).toHaveText(/^Leading up to this\s*think Hm\.\s*ask\s*Thought.*This request$/);
  await daemon.call("turn/cancel", { sessionId });

  const steps = Array.from({ length: 30 }, (_, at) => `say Step ${at + 1}.`);
  await daemon.call("turn/start", { sessionId, text: [...steps, "run echo > made"].join("\n"), behavior: "followUp" });
  await expect(leadUp.getByRole("article", { name: "Your message" })).toContainText("say Step 1.");
  await expect(leadUp.locator(".prose")).toHaveText(["Step 26.", "Step 27.", "Step 28.", "Step 29.", "Step 30."]);
  await expect(leadUp).toContainText("Earlier steps are in the session.");
  await inspect(page, "leading-up");
});

test("a last reply shows its pictures", async ({ page, daemon, open }) => {
  await daemon.converse(await daemon.session("Painter"), "draw");
  await open();
  await rows(page).click();
  await expect(finished(page).locator("img")).toBeVisible();
  await expect(finished(page)).not.toContainText("wrote no reply");
});
