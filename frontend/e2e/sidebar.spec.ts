import type { Page } from "@playwright/test";
import { button, choice, composer, expect, groupByMachine, inspect, reply, send, test } from "./fixtures";
import { repository } from "./repository";

const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sessions" });
const group = (page: Page, name: string) => sidebar(page).getByRole("region", { name, exact: true });
const row = (page: Page, name: string) => sidebar(page).getByRole("link", { name: new RegExp(`^${name}`) });
const heading = (page: Page) => page.getByRole("heading", { level: 1 });

test("a repository is one project on every machine, and its rows say what each has done", async ({
  page,
  daemon,
  server,
  open,
}) => {
  repository(daemon).git("remote", "set-url", "origin", "git@git.test:acme/store.git");
  repository(server).git("remote", "set-url", "origin", "https://git.test/acme/store");
  await server.join(daemon);
  daemon.put("notes/a.txt", "");
  await daemon.session("Tidy the notes", undefined, { workspace: "~/notes" });
  await daemon.session("Here");
  const far = await server.session("Far away", "write a.txt one", { worktree: true, mode: "yolo" });
  await open();
  await expect(group(page, "store").getByRole("link")).toHaveText([
    /^Far away.*scripted · buildbox · far-away\+1$/,
    /^Here.*scripted · main/,
  ]);
  await expect(group(page, "notes")).toContainText("Tidy the notes");
  const { session: copy } = await server.call("session/clone", { sessionId: far });
  await expect(row(page, "Far away \\(copy")).toContainText(/buildbox · far-away(?!-)/);
  await server.call("session/delete", { sessionId: copy.id });
  await groupByMachine(page);
  await page.reload();
  await expect(group(page, "buildbox").getByRole("link")).toHaveText([/store · scripted · far-away/]);

  await page.keyboard.press("ControlOrMeta+e");
  await page.keyboard.type("store BUILD");
  await expect(sidebar(page).locator("[data-session]")).toHaveText([/^Far away/]);
  await page.keyboard.press("Enter");
  await expect(heading(page)).toHaveText("Far away");
  await expect(composer(page)).toBeFocused();
  await expect(sidebar(page).locator("[data-session]")).toHaveCount(3);
});

test("no row moves under the pointer, and what needs the operator is counted meanwhile", async ({
  page,
  daemon,
  open,
}) => {
  const asking = await daemon.session("Asking");
  const gone = await daemon.session("Gone");
  await daemon.session("Top");
  await open();
  await row(page, "Asking").hover();
  const before = await row(page, "Asking").boundingBox();
  await daemon.session("Newer");
  await daemon.call("session/delete", { sessionId: gone });
  await daemon.call("turn/start", { sessionId: asking, text: "run touch it" });
  await expect(button(page, "1 more needs you")).toBeVisible();
  await expect(row(page, "Asking")).toContainText(/Needs you.*touch it/);
  expect(await row(page, "Asking").boundingBox()).toEqual(before);

  await heading(page).hover();
  await expect(group(page, "Needs you").getByRole("link")).toHaveText([/^Asking/]);
  await expect(group(page, "shop").getByRole("link")).toHaveText([/^Newer/, /^Top/]);
});

test("rows are pinned, archived and deleted, one or several at once, for every device", async ({
  page,
  daemon,
  open,
}) => {
  for (const name of ["One", "Two", "Three", "Four"]) await daemon.session(name);
  await open();
  await row(page, "One").click({ button: "right" });
  await inspect(page, "row-menu");
  await page.getByRole("menuitem", { name: "Pin" }).click();
  await expect(group(page, "Pinned")).toContainText("One");

  await row(page, "Four").click({ modifiers: ["ControlOrMeta"] });
  await row(page, "Two").click({ modifiers: ["Shift"] });
  await expect(sidebar(page)).toContainText("3 selected");
  await inspect(page, "rows-selected");
  await button(page, "Actions").click();
  await page.getByRole("menuitem", { name: "Archive" }).click();
  await expect(group(page, "Archived")).toHaveText("Archived3");
  expect((await daemon.call("session/list", { archived: true })).total).toBe(3);
  await button(page, "Undo").click();
  await expect(group(page, "shop").getByRole("link")).toHaveCount(3);

  await page.keyboard.press("ControlOrMeta+e");
  for (const key of ["ArrowDown", "ArrowDown", "ArrowDown", "Space", "Shift+ArrowDown", "Shift+F10"])
    await page.keyboard.press(key);
  await page.getByRole("menuitem", { name: "Delete" }).press("Enter");
  await expect(group(page, "shop").getByRole("link")).toHaveText([/^Two/]);

  const edge = page.getByRole("separator", { name: "Width of the sidebar" });
  await edge.hover();
  await page.mouse.down();
  await page.mouse.move(400, 300);
  await page.mouse.up();
  await page.reload();
  await expect.poll(async () => (await sidebar(page).boundingBox())?.width).toBe(400);
});

test("keys go from session to session, stop a turn and bring earlier prompts back", async ({ page, daemon, open }) => {
  await daemon.session("Asking", "run touch it");
  await daemon.session("Older");
  await open(await daemon.session("Newer"));
  await send(page, "say first");
  await send(page, "wait");
  await expect(button(page, "Stop")).toBeVisible();
  await page.keyboard.press("ControlOrMeta+.");
  await expect(button(page, "Stop")).toBeHidden();

  await composer(page).fill("Unsent");
  await page.keyboard.press("Alt+ArrowDown");
  await expect(heading(page)).toHaveText("Older");
  await page.keyboard.press("ControlOrMeta+g");
  await expect(heading(page)).toHaveText("Asking");
  await page.keyboard.press("Alt+ArrowDown");
  await expect(heading(page)).toHaveText("Newer");
  await composer(page).press("ArrowUp");
  await expect(composer(page)).toHaveValue("Unsent");
  await composer(page).fill("");
  for (const [key, text] of [
    ["ArrowUp", "wait"],
    ["ArrowUp", "say first"],
    ["ArrowUp", "say first"],
    ["ArrowDown", "wait"],
    ["ArrowDown", ""],
  ] as const) {
    await page.keyboard.press(key);
    await expect(composer(page)).toHaveValue(text);
  }
});

test("of two sessions side by side, only the one with the focus takes keys", async ({ page, daemon, open }) => {
  const pane = (name: string) => page.locator("[data-pane]").filter({ has: page.getByRole("heading", { name }) });
  const field = (name: string) => pane(name).getByRole("textbox", { name: "Message" });
  await daemon.session("Third");
  await daemon.session("Right");
  await open(await daemon.session("Left"));
  await row(page, "Right").click({ modifiers: ["Alt"] });
  await expect(heading(page)).toHaveText(["Left", "Right"]);
  await expect(field("Right")).toBeFocused();
  await page.keyboard.type("wait\n");
  await expect(button(pane("Right"), "Stop")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+\\");
  await expect(field("Left")).toBeFocused();
  await page.keyboard.press("ControlOrMeta+.");
  await page.keyboard.type("say on the left\n");
  await expect(reply(page, "on the left")).toBeVisible();
  await expect(button(pane("Right"), "Stop")).toBeVisible();
  await inspect(page, "side-by-side");
  await button(pane("Left"), "Details").click();
  await field("Right").click();
  await expect(pane("Left").getByRole("region", { name: "Details" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Details" })).toHaveCount(1);
  await page.keyboard.press("ControlOrMeta+\\");
  await expect(pane("Left")).toBeFocused();
  await inspect(page, "side-by-side-panel");
  await page.keyboard.press("ControlOrMeta+\\");

  await row(page, "Third").click();
  await page.reload();
  await expect(heading(page)).toHaveText(["Left", "Third"]);
  await button(page, "Close Third here").click();
  await expect(heading(page)).toHaveText(["Left"]);
});

test("New session starts from its prompt, stays for the next, and remembers each project's choices", async ({
  page,
  daemon,
  open,
}) => {
  repository(daemon);
  daemon.put("notes/a.txt", "");
  await daemon.session("Notes", undefined, { workspace: "~/notes" });
  await daemon.session("Cart");
  await open();
  await page.keyboard.press("n");
  const prompt = page.getByRole("textbox", { name: "First prompt" });
  await expect(prompt).toBeFocused();
  await page.keyboard.type("title Count the rows");
  await choice(page, "Mode").selectOption("Auto");
  await page.getByRole("checkbox", { name: "In its own worktree" }).check();
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.press("Escape");
  await expect(choice(page, "Mode")).toHaveValue("auto");
  await page.keyboard.press("ControlOrMeta+Enter");
  await expect(page.getByRole("dialog")).toContainText("Started “Count the rows”");
  await expect(prompt).toBeFocused();
  await inspect(page, "new-stay");

  await page.keyboard.type("say the second\n");
  await expect(reply(page, "the second")).toBeVisible();
  await expect(composer(page)).toHaveValue("");
  await expect(button(page, "Mode: Auto")).toBeVisible();
  await expect(page.locator("header")).toContainText("switchboard/say-the-second-");
  await expect(row(page, "Count the rows")).toContainText("· count-the-rows");

  await page.reload();
  await button(page, "New session").click();
  await expect(prompt).toHaveValue("");
  await expect(choice(page, "Mode")).toHaveValue("auto");
  await choice(page, "Project").selectOption("notes");
  await expect(choice(page, "Mode")).toHaveValue("ask");
});

test("Escape closes what was opened last, however soon it follows", async ({ page, daemon, open }) => {
  await daemon.session("Cart");
  await open();
  await page.keyboard.press("n");
  const prompt = page.getByRole("textbox", { name: "First prompt" });
  await expect(prompt).toBeFocused();
  // Both keys come before the page has a task of its own, as they may on a busy machine.
  await page.evaluate(async () => {
    for (const key of [{ key: "k", ctrlKey: true }, { key: "Escape" }]) {
      document.activeElement?.dispatchEvent(new KeyboardEvent("keydown", { ...key, bubbles: true, cancelable: true }));
      await Promise.resolve();
    }
  });
  await expect(prompt).toBeFocused();
  await expect(page.getByRole("dialog")).toHaveCount(1);
});

test("New session does not remember a mode that a profile held back", async ({ page, daemon, open }) => {
  daemon.configure({ profiles: { careful: { max_mode: "ask" } } });
  await daemon.call("config/reload", {});
  await daemon.session("Cart");
  await open();
  await button(page, "New session").click();
  await choice(page, "Mode").selectOption("yolo");
  await page.getByRole("combobox", { name: "Profile" }).selectOption("careful");
  await page.getByRole("textbox", { name: "First prompt" }).fill("say held back");
  await button(page, "Start session").click();
  await expect(reply(page, "held back")).toBeVisible();
  await button(page, "New session").click();
  await expect(choice(page, "Mode")).toHaveValue("ask");
});

test("New session waits for a machine that is offline, and keeps the prompt", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  await server.session("Far away");
  await open();
  await expect(row(page, "Far away")).toBeVisible();
  await page.keyboard.press("n");
  await page.getByRole("textbox", { name: "First prompt" }).fill("say at last");
  await server.stop();
  await expect(page.getByRole("dialog")).toContainText("once it is back");
  await expect(button(page, "Start session")).toBeDisabled();
  await server.start();
  await button(page, "Start session").click();
  await expect(reply(page, "at last")).toBeVisible();
});

test("a team's member that is listed apart from its run says which that is", async ({ page, daemon, open }) => {
  repository(daemon);
  const agents = [
    { agent: "scripted", name: "calm" },
    { agent: "scripted", name: "hasty", purpose: "\nwrite notes.md Gone" },
  ];
  daemon.put("shop/.switchboard/agents.json", JSON.stringify({ agents }));
  await daemon.call("team/start", { workspace: daemon.workspace, task: "Finish the note", mix: ["calm", "hasty"] });
  await open();
  await expect(group(page, "Needs you").getByRole("link")).toHaveText([/^hasty in Finish the note/]);
  await expect(group(page, "shop").getByRole("link")).toHaveText([/^Finish the note/, /^calm(?! in)/]);
});

test("the narrowest title bar has room for a running session's title", async ({ page, daemon, open }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await open(await daemon.session("Fix the failing CI job on main", "wait"));
  await expect(button(page, "Stop")).toBeVisible();
  expect((await heading(page).boundingBox())?.width).toBeGreaterThan(120);
  await inspect(page, "running-narrow");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Details" }).click();
  await expect(page.getByRole("region", { name: "Details" })).toBeVisible();
});

test("of two sessions with a request, only the one that has the keys offers them", async ({ page, daemon, open }) => {
  await daemon.session("Right", "run touch right");
  await open(await daemon.session("Left", "run touch left"));
  await expect(group(page, "Needs you").getByRole("link")).toHaveCount(2);
  await row(page, "Right").click({ modifiers: ["Alt"] });
  await expect(button(page, "Approve")).toHaveCount(2);
  await expect(page.locator("[data-pane=focused]").getByText("Answer by keyboard")).toBeVisible();
  await expect(page.locator("[data-pane=other]").getByText("Answer by keyboard")).toBeHidden();
});

test("the palette puts a whole word before a newer one that only begins so", async ({ page, daemon, open }) => {
  await daemon.converse(await daemon.session("Pets"), "think The cat", "think A category");
  await open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.keyboard.type("cat");
  await expect(page.getByRole("group", { name: "Messages" }).getByRole("option").first()).toContainText("The cat");
});
