import type { Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, card, composer, expect, inspect, reply, send, sendNote, test, transcript } from "./fixtures";

const items = Array.from({ length: 60 }, (_, at) => `Step ${at + 1} of the work.`);
const longPlan = `plan # Rebuild\\n\\n${items.join("\\n\\n")}`;

const settled = (page: Page) => expect(page.locator("button[aria-disabled=true]:visible")).toHaveCount(0);

/** Presses R, and again if the card moved just then and so ignored it. */
async function openNote(page: Page) {
  const note = page.getByRole("textbox", { name: "Note for the agent" });
  await expect(note).toBeHidden();
  await expect(async () => {
    await settled(page);
    if (await note.isHidden()) await page.keyboard.press("r");
    await expect(note).toBeFocused({ timeout: 1000 });
  }).toPass();
}

const waiting = async (daemon: Daemon) => (await daemon.call("interaction/list", {})).total;

test("twenty mixed requests take at most 30 keys besides what is typed", async ({ page, daemon, open }) => {
  test.slow();
  let keys = 0;
  async function press(...all: string[]) {
    for (const key of all) {
      await settled(page);
      await page.keyboard.press(key);
      keys++;
      // A reader's pace. Commands that come faster than 150 ms are taken for typing.
      await page.waitForTimeout(200);
    }
  }
  const approve = () => press("a");
  async function reject() {
    await press("r");
    await page.keyboard.type("not now");
    await press("ControlOrMeta+Enter");
  }
  async function readAndApprove() {
    await expect(page.getByText("Step 60 of the work.").first()).not.toBeInViewport();
    await press("End");
    await expect(page.getByText("Step 60 of the work.").first()).toBeInViewport();
    await inspect(page, "long-plan");
    await press("a");
  }
  async function fillIn() {
    await press("Tab");
    await page.keyboard.type("shop");
    await press("Enter");
  }
  const run = (name: string, answer = approve) => ({ script: `run echo > ${name}`, answer });
  const write = (name: string, answer = approve) => ({ script: `write ${name} text`, answer });
  const requests = [
    ...[run("r1"), write("w1"), { script: "ask", answer: () => press("2", "a") }, run("r2"), run("no1", reject)],
    ...[{ script: longPlan, answer: readAndApprove }, write("w2"), run("r3"), { script: "form", answer: fillIn }],
    ...[write("no2", reject), run("r4"), { script: "ask", answer: () => press("1", "a") }, write("w3"), run("r5")],
    ...[{ script: "plan # Small", answer: approve }, run("no3", reject), { script: "form", answer: fillIn }],
    ...[write("w4"), { script: "ask", answer: () => press("1", "a") }, run("r6")],
  ];
  expect(requests).toHaveLength(20);
  for (const [at, { script }] of requests.entries()) {
    await daemon.session(`Request ${at + 1}.`, script);
    await expect.poll(() => waiting(daemon), { intervals: [20] }).toBe(at + 1);
  }

  await open();
  const rows = page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem");
  for (const [at, { answer }] of requests.entries()) {
    await expect(rows).toHaveCount(20 - at);
    await expect(rows.first().getByRole("button")).toHaveAttribute("aria-current", "true");
    await answer();
  }
  await expect(rows).toHaveCount(0);
  expect(keys).toBeLessThanOrEqual(30);

  const { records } = await daemon.call("audit/list", { decider: "person" });
  const ends = records.map(({ interaction }) => interaction).reverse();
  expect(ends.filter(({ status }) => status === "approved")).toHaveLength(17);
  expect(ends.flatMap(({ resolution }) => resolution?.feedback ?? [])).toEqual(["not now", "not now", "not now"]);
  const answers = ends.flatMap(({ resolution }) => Object.values(resolution?.answers ?? {}).flat());
  expect(answers).toEqual(["Postgres", "shop", "SQLite", "shop", "SQLite"]);
  expect(["r6", "w4", "no1", "no2", "no3"].map(daemon.has)).toEqual([true, true, false, false, false]);
});

test("digits go from one question of a form to the next", async ({ page, daemon, open }) => {
  await daemon.session("Form", "form");
  await open();
  await expect(button(page, "Decline with a note")).toBeEnabled();
  await page.keyboard.press("Tab");
  await expect(page.getByRole("article").getByRole("textbox").first()).toBeFocused();
  await page.keyboard.type("shop 1");
  await page.keyboard.press("Tab");
  await page.keyboard.press("3");
  await page.keyboard.press("1");
  await expect(page.getByRole("checkbox", { name: "Linux" })).toBeFocused();
  await expect(page.getByRole("checkbox", { name: "Windows" })).toBeChecked();
  await page.getByRole("radio").first().focus();
  await page.keyboard.press("2");
  await expect(page.getByRole("radio").nth(1)).toBeChecked();
  await expect(page.getByRole("checkbox", { name: "macOS" })).not.toBeChecked();
  await expect(page.getByRole("article").getByRole("textbox").first()).toHaveValue("shop 1");
});

test("Ctrl J gives a session's cards the keys, and the composer gets them back", async ({ page, daemon, open }) => {
  await open(await daemon.session("Two", "parallel 2"));
  await expect(button(page, "Approve all 2")).toBeEnabled();
  await composer(page).fill("my draft");
  await page.keyboard.press("ControlOrMeta+j");
  await page.keyboard.press("Escape");
  await expect(composer(page)).toBeFocused();

  await page.keyboard.press("ControlOrMeta+j");
  await inspect(page, "card-keys");
  await page.keyboard.press("a");
  await expect(card(page, "Run this command?")).toHaveCount(1);
  await openNote(page);
  await page.keyboard.press("Escape");
  await openNote(page);
  await sendNote(page, "not this");
  await expect(transcript(page)).toContainText("rejected by you");
  await expect(transcript(page)).toContainText("approved by you");
  await expect(composer(page)).toBeFocused();
  await expect(composer(page)).toHaveValue("my draft");
});

test("a long plan is read from its start in its session, and the view follows again after it", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("Plan"));
  await send(page, `${longPlan}\nstream 900\nsay The end.`);
  const plan = card(page, "Go ahead with this plan?");
  await expect(button(plan, "Approve")).toBeInViewport();
  await page.keyboard.press("ControlOrMeta+j");
  await expect(plan.getByText("Step 1 of the work.")).toBeInViewport();
  await page.keyboard.press("PageDown");
  await expect(plan.getByText("Step 1 of the work.")).not.toBeInViewport();
  await expect(async () => {
    await page.keyboard.press("a");
    await expect(plan).toBeHidden({ timeout: 3000 });
  }).toPass();
  await expect(reply(page, /^(The end\.|You said)/).last()).toBeInViewport();
  await expect(button(page, "Jump to the latest")).toBeHidden();
});

test("prose decides nothing on a card that has the keys, and goes on in the composer", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("One", "run echo > made"));
  for (const [text, delay] of [
    ["a quick one", 30],
    ["add it", 450],
    ["we wait", 200],
    ["fix a test", 30],
  ] as const) {
    await composer(page).fill("");
    await page.keyboard.press("ControlOrMeta+j");
    await expect(button(page, "Approve")).toBeEnabled();
    await page.keyboard.type(text, { delay });
    // Longer than a key is held.
    await page.waitForTimeout(1000);
    await expect(composer(page)).toHaveValue(text);
    expect(await waiting(daemon), text).toBe(1);
  }
});

test("of two sessions side by side, only the one with the focus has its card answered", async ({
  page,
  daemon,
  open,
}) => {
  await daemon.session("Right", "run echo > right");
  await open(await daemon.session("Left", "run echo > left"));
  await page
    .getByRole("navigation")
    .getByRole("link", { name: /^Right/ })
    .first()
    .click({ modifiers: ["Alt"] });
  await expect(button(page, "Approve")).toHaveCount(2);
  await page.keyboard.press("ControlOrMeta+j");
  await settled(page);
  await page.keyboard.press("a");
  await expect.poll(() => daemon.has("right")).toBe(true);
  await expect(page.locator("[data-pane=focused]").getByRole("textbox", { name: "Message" })).toBeFocused();
  expect([await waiting(daemon), daemon.has("left")]).toEqual([1, false]);
});
