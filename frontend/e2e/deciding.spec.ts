import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { button, card, decide, expect, inspect, sendNote, test } from "./fixtures";

test.use({ ignoreHTTPSErrors: true });

const command = "Run this command?";
const waiting = (page: Page) => page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem");

/** Presses a key once the button that it stands for takes input. */
async function press(page: Page, key: string, name: string) {
  await expect(button(page, name)).toBeEnabled();
  // Keys that follow each other at once are typing.
  await page.waitForTimeout(200);
  await page.keyboard.press(key);
}

test("twenty mixed requests are cleared by keyboard alone", async ({ page, daemon, open }) => {
  const scripts = {
    Five: "parallel 5",
    Three: "parallel 3",
    Notes: "write notes.md hello",
    Danger: "run rm -r build",
    Database: "ask",
    Limiter: "plan # Limit\\n\\nOne bucket a key.",
    ...Object.fromEntries([1, 2, 3, 4, 5, 6, 7, 8].map((n) => [`Tests ${n}`, `run go test ./part${n}`])),
  };
  await open();
  for (const [name, script] of Object.entries(scripts)) {
    await daemon.session(name, script);
    await expect(waiting(page).filter({ hasText: name }).first()).toBeVisible();
  }
  await expect(page).toHaveTitle("(20) Switchboard");

  for (let n = 0; n < 5; n++) await page.keyboard.type("xj");
  await expect(card(page, command)).toHaveCount(5);
  await inspect(page, "together");
  await press(page, "a", "Approve 5");
  await expect(waiting(page)).toHaveCount(15);
  await page.keyboard.type("xjxjx");
  await press(page, "r", "Reject 3 with a note");
  await sendNote(page, "not these");
  await expect(waiting(page)).toHaveCount(12);

  await page.keyboard.type("kkk");
  await expect(card(page, "Apply this edit?")).toBeVisible();
  await press(page, "a", "Approve");
  await expect(waiting(page)).toHaveCount(11);
  await expect(card(page, command)).toContainText("rm -r");
  await press(page, "r", "Reject with a note");
  await sendNote(page, "keep it");
  await expect(card(page, "Answer this question")).toBeVisible();
  await page.keyboard.press("2");
  await press(page, "a", "Send answer");
  await expect(card(page, "Go ahead with this plan?")).toBeVisible();
  await press(page, "a", "Approve");
  await expect(waiting(page)).toHaveCount(8);
  await expect(card(page, command)).toContainText("go test");
  await press(page, "w", "Always allow…");
  await expect(page.getByText("Saving settles 8 waiting requests")).toBeVisible();
  await page.keyboard.press("Enter");
  await expect(page.getByRole("heading", { name: "Nothing needs you" })).toBeVisible();

  const { records } = await daemon.call("audit/list", {});
  expect(
    records.toReversed().map(({ sessionName, interaction: { status, resolution } }) => {
      const said = resolution?.feedback ?? resolution?.answers?.db ?? "";
      return `${sessionName.replace(/ \d/, "")} ${status} ${resolution?.by.kind} ${said}`.trim();
    }),
  ).toEqual([
    ...Array(5).fill("Five approved person"),
    ...Array(3).fill("Three rejected person not these"),
    "Notes approved person",
    "Danger rejected person keep it",
    "Database approved person Postgres",
    "Limiter approved person",
    ...Array(8).fill("Tests approved rule"),
  ]);
});

test("a request that arrives mid-keystroke is never the one approved", async ({ page, daemon, open }) => {
  const pending = async () => (await daemon.call("interaction/list", {})).interactions.map(({ title }) => title);
  await daemon.session("Meant", "run echo > meant");
  await open();
  await page.keyboard.press("x");
  await expect(button(page, "Approve 1")).toBeEnabled();
  const late = await daemon.session("Late", "run echo > late");
  await expect(waiting(page)).toHaveCount(2);

  // The key is still down, and repeating, when the next card has come and settled.
  await page.keyboard.down("a");
  await expect(waiting(page)).toHaveCount(1);
  await expect(button(page, "Approve")).toBeEnabled();
  await page.keyboard.down("a");
  await page.keyboard.up("a");

  // A note's request goes, and the typing goes on.
  await daemon.session("Later", "run echo > later");
  await expect(waiting(page)).toHaveCount(2);
  expect(await pending()).toEqual(["echo > late", "echo > later"]);
  await press(page, "r", "Reject with a note");
  const typing = page.keyboard.type("a".repeat(50), { delay: 50 });
  await daemon.call("interaction/resolveAll", { sessionId: late, decision: "reject" });
  await typing;
  await expect(page.getByRole("textbox", { name: "Note for the agent" })).toHaveValue("a".repeat(50));
  await expect(card(page, command)).toContainText(/no longer waiting \(rejected by/);
  await inspect(page, "note-kept");
  await button(page, "Dismiss").click();
  await expect(button(card(page, command).filter({ hasText: "> later" }), "Approve")).toBeEnabled();
  expect(await pending()).toEqual(["echo > later"]);
  expect(["meant", "late", "later"].map(daemon.has)).toEqual([true, false, false]);
});

test("a selection is not approved until all of each request has loaded", async ({ page, daemon, open }) => {
  await page.route("**/blobs/*", (route) => route.abort());
  await page.setViewportSize({ width: 390, height: 800 });
  await daemon.session("Short", "run echo > short");
  await daemon.session("Long", `run : ${"x".repeat(20_000)}; echo > long`);
  await open();
  for (const at of [0, 1]) await waiting(page).nth(at).getByRole("checkbox").check();
  await inspect(page, "ticked-narrow");
  await button(page, "Review 2 together").click();
  await expect(page.getByText("cannot be approved until all of it has loaded")).toBeVisible();
  await expect(button(page, "Approve 2")).toBeDisabled();
  await page.unrouteAll();
  await button(page, "Try again").click();
  await decide(page, "Approve 2");
  await expect.poll(() => daemon.has("short") && daemon.has("long")).toBe(true);

  await page.getByRole("link", { name: "History" }).click();
  await page.getByRole("button", { name: /Long/ }).click();
  await expect(page.getByText("; echo > long")).toBeVisible();
});

test("always allow previews a rule, and the rules and the history show what it did", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  await server.call("rule/add", { action: "deny", command: ["git", "push"] });
  const earlier = await daemon.session("Earlier", "run make migrate live");
  await open();
  await expect(waiting(page)).toHaveCount(1);
  await daemon.call("interaction/resolveAll", { sessionId: earlier, decision: "reject" });
  await daemon.session("Orders index", "run make migrate && go test ./store/...\nrun rm -r build");
  await expect(card(page, command)).toContainText("go test");
  await daemon.call("rule/add", { action: "allow", command: ["go", "test"] });
  await expect(card(page, command).getByRole("listitem")).toHaveText([
    /make migrate.*no rule covers this/,
    /go test.*allowed by the rule “go test”/,
  ]);
  await inspect(page, "coverage");

  await page.getByRole("link", { name: "Rules" }).click();
  await page.getByRole("button", { name: "On laptop" }).click();
  await page.getByRole("menuitemradio", { name: "buildbox" }).click();
  await expect(page.getByRole("listitem", { name: "allow go test" })).toContainText("from laptop");
  await expect(page.getByRole("listitem", { name: "deny git push" })).toBeVisible();
  await expect(page.getByRole("button", { name: /Add|Remove/ })).toHaveCount(0);
  await server.stop();

  await page.keyboard.press("i");
  await press(page, "w", "Always allow…");
  const dialog = page.getByRole("dialog");
  const words = dialog.getByRole("textbox", { name: "Command" });
  await expect(words).toHaveValue("make migrate");
  await words.fill("make");
  await expect(dialog).toContainText("allows everything that make can do");
  await words.fill("make migrate");
  await expect(dialog).toContainText("A person rejected that one");
  await dialog.getByLabel("Holds").selectOption("Everywhere");
  await dialog.getByLabel("Expires").selectOption("In a week");
  await expect(button(dialog, "Save the rule anyway")).toBeEnabled();
  await inspect(page, "always-allow");
  await button(dialog, "Save the rule anyway").click();
  await expect(page.getByText("reaches buildbox once back online")).toBeVisible();
  await expect(page.getByRole("region", { name: "Just decided" })).toContainText("allowed by the rule “make");
  await expect(card(page, command)).toContainText("rm -r");
  await press(page, "w", "Always allow…");
  await expect(dialog).toContainText("No rule is narrow enough");
  await button(dialog, "Back to the request").click();

  await page.getByRole("link", { name: "History" }).click();
  const rows = page.getByRole("list", { name: "Requests" }).getByRole("button");
  await expect(rows).toHaveText([/rm -r.*waiting/, /allowed by the rule/, /migrate live.*rejected by/]);
  await rows.last().click();
  await expect(page.getByText(/A person, on the device/)).toBeVisible();
  await inspect(page, "history");
  await page.getByLabel("Decider").selectOption("A rule");
  await expect(rows).toHaveCount(1);
  await button(page, "Export").click();
  const download = page.waitForEvent("download");
  await page.getByRole("menuitem", { name: /CSV/ }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toMatch(/^requestedAt.*\n.*make migrate &&.*\n$/);

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Go to rules" }).click();
  const saved = page.getByRole("listitem", { name: "allow make migrate" });
  await expect(saved).toContainText(/everywhere · expires in [67] days.*1 use/);
  await button(saved, "Remove").click();
  await expect(saved).toBeHidden();
  await button(page, "Undo").click();
  await expect(saved).toContainText("1 use");

  await page.goBack();
  await expect(page.getByLabel("Decider")).toHaveValue("rule");
  await expect(rows).toHaveCount(1);
  // The person who rejected is in none of the rows on show.
  await expect(page.getByLabel("Decider")).toContainText("laptop");
});

test("rules are added, imported and taken from a set, and a viewer only reads them", async ({ page, daemon, open }) => {
  await daemon.session("Many", "run echo\n".repeat(55), { mode: "yolo" });
  await open();
  await page.getByRole("link", { name: "Rules" }).click();
  const dialog = page.getByRole("dialog");
  await button(page, "Add a rule").click();
  await dialog.getByRole("radio", { name: "Deny" }).check();
  await dialog.getByLabel("Matches").selectOption("Path");
  await dialog.getByRole("textbox", { name: "Path" }).fill("../x");
  await expect(dialog.getByRole("alert")).toContainText("cannot hold ..");
  await dialog.getByRole("textbox", { name: "Path" }).fill("**/.env");
  await dialog.getByLabel("Holds").selectOption("On laptop");
  await dialog.getByLabel("In the folder").fill("~/shop");
  await expect(button(dialog, "Save the rule")).toBeEnabled();
  await inspect(page, "add-rule");
  await button(dialog, "Save the rule").click();
  await expect(page.getByRole("listitem", { name: "deny path **/.env" })).toContainText("in ~/shop on laptop");

  await button(page, "Import from Claude Code…").click();
  await expect(dialog).toContainText("no permissions in it");
  const settings = { permissions: { allow: ["Bash(npm test:*)", "Bash(ls:*)", "Bash(make)"] } };
  const buffer = Buffer.from(`\uFEFF${JSON.stringify(settings)}\r\n`);
  await dialog
    .getByLabel("Choose another file")
    .setInputFiles({ name: "settings.json", mimeType: "text/plain", buffer });
  await dialog.getByRole("checkbox", { name: "Allow ls" }).uncheck();
  await expect(dialog).toContainText("1 left out");
  await expect(button(dialog, "Save the rule")).toBeEnabled();
  await inspect(page, "claude-import");
  await button(dialog, "Save the rule").click();
  const rules = page.getByRole("region", { name: "One policy" }).getByRole("listitem");
  await expect(rules).toHaveText([/\.env/, /npm test/]);
  await page.getByRole("button", { name: /git/i }).click();
  await dialog.getByRole("button", { name: /^Save \d+ rules$/ }).click();
  await expect(rules.filter({ hasText: "git status" })).toHaveCount(1);
  await daemon.call("rule/add", { action: "deny", command: ["terraform"] });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(rules.filter({ hasText: "terraform" })).toHaveCount(1);
  await inspect(page, "rules");

  await page.setViewportSize({ width: 390, height: 800 });
  const link = await daemon.invite({ role: "viewer" });
  await page.goto(link);
  await page.getByRole("link", { name: "Rules" }).click();
  await expect(rules.first()).toBeVisible();
  await expect(page.getByRole("button", { name: /Add|Remove|Import/ })).toHaveCount(0);
  await inspect(page, "rules-narrow");
  await page.goto(new URL("#/history", link).href);
  const rows = page.getByRole("list", { name: "Requests" }).getByRole("button");
  await expect(rows).toHaveCount(50);
  await inspect(page, "history-narrow");
  await button(page, "Show older requests").click();
  await expect(rows).toHaveCount(55);
});

test("a plan is commented on by mouse and keyboard, and its revision shows what changed", async ({
  page,
  daemon,
  open,
}) => {
  const plan = (store: string) => `plan # Rate limiter\\n\\n1. Keep buckets in ${store}\\n2. Answer 429 when empty`;
  const sessionId = await daemon.session("Limiter", plan("Redis"), { mode: "plan" });
  const last = async () => (await daemon.call("audit/list", { outcome: "rejected" })).records[0]?.interaction;
  await open();
  await page.getByRole("article").getByText("Answer 429 when empty", { exact: true }).click({ clickCount: 3 });
  await inspect(page, "plan-selection");
  await button(page, "Comment").click();
  await page.keyboard.type("Add Retry-After\n");
  await page.reload();
  await press(page, "c", "Approve with 1 comment");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Tab");
  await page.keyboard.type("In memory will do");
  await expect(button(page, "Approve with 1 comment")).toBeDisabled();
  await inspect(page, "plan-comments");
  await page.keyboard.press("Enter");
  await press(page, "r", "Reject with 2 comments");
  await sendNote(page, "Nearly");
  await expect
    .poll(async () => (await last())?.resolution?.feedback)
    .toMatch(/^Nearly\n.*> Keep buckets in Redis\n\nIn memory will do\n.*> Answer 429 when empty\n\nAdd Retry-After$/s);

  await daemon.call("turn/start", { sessionId, text: plan("memory"), behavior: "followUp" });
  await expect(page.getByRole("article").getByRole("group")).toContainText(/last plan.*−.*Redis.*\+.*memory/);
  await inspect(page, "plan-revised");
  await page.getByRole("button", { name: /Then continue in/ }).click();
  await page.getByRole("menuitemradio", { name: /^Auto/ }).click();
  await decide(page, "Approve with a note");
  await sendNote(page, "Go");
  await expect.poll(async () => (await daemon.call("session/get", { sessionId })).session.mode).toBe("auto");
  const [approved] = (await daemon.call("audit/list", { outcome: "approved" })).records;
  expect(approved?.interaction.resolution?.feedback).toBe("Go");
});
