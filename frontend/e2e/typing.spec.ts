import type { Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, card, composer, expect, inspect, png, test } from "./fixtures";

const command = "Run this command?";
const waiting = (page: Page) => page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem");

// Most of these begin with a letter that is a single key, or consist of such letters.
const words = (
  "a a and add are an again alert all run rewrite read we wait when explain each ok open now no is it i in " +
  "do did check can just keep x 1 2 42 fix the tests, please. why? A I Add"
).split(" ");

/** The same seed gives the same text. It has two words or more, and may begin or end with Space or Enter. */
function prose(seed: number) {
  let state = seed * 2654435761;
  const pick = <T>(from: T[]) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return from[(state >>> 8) % from.length] as T;
  };
  const middle = Array.from({ length: pick([2, 3, 4]) }, () => pick(words)).join(" ");
  return pick(["", "", "", " ", "\n"]) + middle + pick(["", "\n", "\n", " "]);
}

async function decisions(daemon: Daemon) {
  const { records } = await daemon.call("audit/list", { decider: "person" });
  const { rules } = await daemon.call("rule/list", {});
  const { total } = await daemon.call("review/list", {});
  return { decided: records.map(({ interaction }) => interaction.title), rules, unread: total };
}

async function fillInbox(daemon: Daemon) {
  await daemon.converse(await daemon.session("Failed"), "fail it broke");
  const approvals = await daemon.session("Two", "parallel 2");
  await daemon.session("Plan", "plan # Limit\\n\\nOne bucket a key.");
  await daemon.session("Question", "ask");
  await expect.poll(async () => (await daemon.call("interaction/list", {})).total).toBe(4);
  return approvals;
}

const row = (page: Page, text: string) => page.locator("main li").filter({ hasText: text }).first().getByRole("button");

/** Each puts the focus somewhere in the inbox, as it could be when somebody starts to type. */
const focusStates: Record<string, (page: Page) => Promise<unknown>> = {
  "on nothing": async () => {},
  "on an approval's row": (page) => row(page, "Two").click(),
  "on Approve": (page) => button(page, "Approve").focus(),
  "on Reject": (page) => button(page, "Reject with a note").focus(),
  "on Always allow": (page) => button(page, "Always allow…").focus(),
  "on a tick": (page) => waiting(page).first().getByRole("checkbox").check(),
  "on a plan's row": (page) => row(page, "Plan").click(),
  "on a question's choice": async (page) => {
    await row(page, "Question").click();
    await page.getByRole("radio", { name: /Postgres/ }).check();
  },
  "on a failure's row": (page) => row(page, "it broke").click(),
  "on Mark all read": (page) => button(page, "Mark all read").focus(),
};

/** Milliseconds between keys: a fast typist, an average one and a slow one. */
const paces = [30, 200, 450];

for (const [at, [state, arrange]] of Object.entries(focusStates).entries()) {
  test(`prose decides nothing with the focus ${state}`, async ({ page, daemon, open }) => {
    await fillInbox(daemon);
    await open();
    const texts = [prose(2 * at), "a quick one\n", prose(2 * at + 1)];
    for (const [round, delay] of paces.entries()) {
      await page.evaluate(() => {
        for (const key of Object.keys(localStorage)) if (key.includes(".unsent.")) localStorage.removeItem(key);
        location.hash = "#/inbox";
      });
      await page.reload();
      await expect(button(page, "Approve")).toBeEnabled();
      await arrange(page);
      await expect(page.locator("button[aria-disabled=true]:visible")).toHaveCount(0);
      const text = texts[(at + round) % texts.length] ?? "";
      await page.keyboard.type(delay > 300 ? text.slice(0, 6) : text, { delay });
      // Longer than a key is held.
      await page.waitForTimeout(1000);
      expect(await decisions(daemon), `${JSON.stringify(text)} at ${delay} ms`).toEqual({
        decided: [],
        rules: [],
        unread: 1,
      });
    }
  });
}

test("text goes to the composer after any action in a session", async ({ page, daemon, open }) => {
  const sessionId = await fillInbox(daemon);
  await open(sessionId);
  const buffer = Buffer.from(await png(page, 40, 30), "base64");
  const actions = {
    async "the picker"() {
      const chooser = page.waitForEvent("filechooser");
      await button(page, "Attach files").click();
      await (await chooser).setFiles({ name: "alert.png", mimeType: "image/png", buffer });
    },
    "a click on Remove": () => button(page, "Remove alert.png").click(),
    async "a menu"() {
      await page.getByTitle("Mode", { exact: true }).click();
      await page.getByRole("menuitemradio", { name: /^Ask/ }).click();
    },
  };
  for (const [name, act] of Object.entries(actions)) {
    await act();
    await expect(composer(page), name).toBeFocused();
  }
  for (const name of ["Approve", "Approve all 2", "Reject all 2"]) {
    await composer(page).fill("");
    await expect(button(page, name).first()).toBeEnabled();
    await button(page, name).first().focus();
    await page.keyboard.type(" is the alert a fix", { delay: 30 });
    await expect(composer(page)).toHaveValue("is the alert a fix");
  }
  await page.waitForTimeout(1000);
  expect((await decisions(daemon)).decided).toEqual([]);

  await page.keyboard.press("Escape");
  await page.keyboard.press("i");
  await expect(waiting(page)).toHaveCount(4);
});

test("ten presses of A approve eight requests, and Escape undoes one", async ({ page, daemon, open }) => {
  await daemon.session("Eight", "parallel 8");
  await open();
  await expect(waiting(page)).toHaveCount(8);
  await expect(button(page, "Approve")).toBeEnabled();
  await page.keyboard.press("a");
  await page.keyboard.press("Escape");
  await page.waitForTimeout(1000);
  expect((await decisions(daemon)).decided).toEqual([]);

  for (let presses = 0; presses < 10; presses++) {
    await page.keyboard.press("a");
    await page.waitForTimeout(400);
  }
  await expect(card(page, command)).toHaveCount(0);
  expect((await decisions(daemon)).decided).toHaveLength(8);
});

test("a text that is corrected or paused over decides nothing", async ({ page, daemon, open }) => {
  await daemon.session("One", "run echo > made");
  await open();
  await expect(button(page, "Approve")).toBeEnabled();
  await page.keyboard.type("fix the lert");
  for (const key of ["ArrowLeft", "End"]) {
    await page.keyboard.press(key);
    await page.waitForTimeout(2200);
    await page.keyboard.press("a");
    await page.waitForTimeout(1000);
  }
  expect((await decisions(daemon)).decided).toEqual([]);

  await page.keyboard.press("Escape");
  await page.keyboard.press("a");
  await expect.poll(() => daemon.has("made")).toBe(true);
});

test("R after a run of A carries the run out, and opens a note", async ({ page, daemon, open }) => {
  await daemon.session("Four", "parallel 4");
  await open();
  await expect(waiting(page)).toHaveCount(4);
  for (const key of "aaar") {
    await expect(button(page, "Approve")).toBeEnabled();
    await page.keyboard.press(key);
    await page.waitForTimeout(400);
  }
  await page.getByRole("textbox", { name: "Note for the agent" }).pressSequentially("not this one");
  await expect.poll(async () => (await decisions(daemon)).decided).toHaveLength(3);
});

test("Enter on Approve approves once nothing follows it", async ({ page, daemon, open }) => {
  await open(await daemon.session("One", "run echo > made"));
  await expect(button(page, "Approve")).toBeEnabled();
  await inspect(page, "before-enter");
  await button(page, "Approve").press("Enter");
  await expect.poll(() => daemon.has("made")).toBe(true);
});
