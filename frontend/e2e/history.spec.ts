import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  button,
  choice,
  composer,
  expect,
  give,
  groupByMachine,
  inspect,
  png,
  reply,
  send,
  test,
  transcript,
} from "./fixtures";

const dialog = (page: Page) => page.getByRole("dialog");
const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sessions" });
const marked = (page: Page) => transcript(page).locator("[aria-current]");

async function choose(page: Page, action: string) {
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: action }).click();
}

async function search(page: Page, query: string) {
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("combobox").fill(query);
}

test("a message is edited, retried and forked, and the tree leads back to every branch", async ({
  page,
  daemon,
  open,
}) => {
  const sessionId = await daemon.session("Cart layout", undefined, { mode: "yolo" });
  await daemon.converse(sessionId, "run echo 1\nrun echo 2\nrun echo 3\nsay The cart is a flex row.");
  await open(sessionId);
  await give(page, "drop", "cart.png", await png(page, 80, 60));
  await expect(button(page, "Remove cart.png")).toBeVisible();
  await send(page, "Try a CSS grid");
  await expect(reply(page, "You said: Try a CSS grid")).toBeVisible();
  await composer(page).fill("my draft");

  await button(page, "Edit and resend").last().click();
  await dialog(page).getByLabel("Edited message").fill("Let the total flex");
  await inspect(page, "resend");
  await page.keyboard.press("Enter");
  await expect(reply(page, "You said")).toHaveText(["You said: Let the total flex"]);
  await button(page, "Retry").last().click();
  await expect(transcript(page)).toContainText("Branch 3 of 3");
  await expect(page.getByText("Files are not rolled back")).toBeVisible();
  await expect(reply(page, /You said|image/)).toHaveText(["image image/png 80x60", "You said: Let the total flex"]);
  await expect(composer(page)).toHaveValue("my draft");
  await button(page, "Dismiss").click();

  await button(page, "Tree").click();
  const tree = page.getByRole("region", { name: "Tree" });
  await expect(tree).toContainText("3 branches");
  await tree.getByRole("option", { name: "3 tool calls" }).click();
  await expect(tree.getByRole("option", { name: "Tool call echo" })).toHaveCount(3);
  await tree.getByRole("option", { name: "Your message Try a CSS grid" }).click();
  await expect(marked(page)).toHaveText("Try a CSS grid");
  await expect(composer(page)).toBeHidden();
  await button(tree, "Label…").click();
  await dialog(page).getByRole("textbox").fill("dead end");
  await page.keyboard.press("Enter");
  for (const place of [tree, transcript(page)]) await expect(place).toContainText("dead end");
  await inspect(page, "tree");

  await button(page, "Continue this one…").click();
  await dialog(page).getByRole("checkbox").check();
  await dialog(page).getByRole("textbox").fill("the widths");
  await inspect(page, "go-there");
  await button(dialog(page), "Go there").click();
  await button(transcript(page), "Summary of a branch that was left").click();
  await expect(transcript(page)).toContainText(/You said: Try a CSS grid.*Let the total flex.*adds: the widths/s);

  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "tree-narrow");
  await tree.getByRole("listbox").press("Home");
  await button(tree, "Go there…").click();
  await button(dialog(page), "Go there").click();
  await button(tree, "Hide tree").click();
  await expect(composer(page)).toHaveValue(/^run echo 1.*flex row.\n\nmy draft$/s);
  await expect(page.getByRole("heading", { name: "What should scripted do?" })).toBeVisible();

  const { hits } = await daemon.call("session/search", { query: "you said grid", sessionId });
  await daemon.call("session/navigate", { sessionId, entryId: hits.at(-1)?.entryId ?? "" });
  await expect(reply(page, "You said: Try a CSS grid")).toBeVisible();
  await button(page, "Dismiss").click();
  await inspect(page, "branches-narrow");
  await button(page, "Fork from here").last().click();
  await button(dialog(page), "Fork").click();
  await expect(page.getByRole("heading", { name: "Cart layout (fork)" })).toBeVisible();
  await expect(reply(page, /./)).toHaveText(["The cart is a flex row."]);
  await expect(composer(page)).toHaveValue("Try a CSS grid");
  await expect(button(page, "Remove cart.png")).toBeVisible();
});

test("a search opens its hit however far back and on any branch, and find reaches what is not drawn", async ({
  page,
  daemon,
  open,
}) => {
  const sessionId = await daemon.session("Orders index");
  const filler = Array.from({ length: 150 }, (_, at) => `think About ${at}\nsay Reply ${at}.`).join("\n");
  await daemon.converse(sessionId, "say The <b>café</b> table needs an index", "say Drop the zebra column");
  const { hits } = await daemon.call("session/search", { query: "say zebra" });
  await daemon.call("session/navigate", { sessionId, entryId: hits[0]?.entryId ?? "" });
  await daemon.converse(sessionId, filler);
  await open();

  await search(page, 'cafe "table');
  await expect(page.getByRole("option").first().locator("mark")).toHaveText(["café", "table"]);
  await expect(page.getByRole("option").first()).toContainText("<b>café</b>");
  await inspect(page, "search");
  await page.keyboard.press("Enter");
  await expect(marked(page)).toContainText("needs an index");
  await expect(marked(page)).toBeInViewport();
  await expect(button(page, "Jump to the latest")).toBeVisible();

  await search(page, "zebra");
  await page.getByRole("option", { name: "Reply Drop the zebra" }).click();
  await expect(marked(page)).toHaveText("Drop the zebra column");
  await button(page, "Back to the active branch").click();
  await expect(reply(page, "Reply 149.")).toBeInViewport();

  await page.reload();
  await expect(reply(page, "Reply 149.")).toBeInViewport();
  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("EPLY 20.");
  await expect(page.getByRole("search").getByRole("status")).toHaveText("2 of 2");
  await expect(marked(page)).toHaveText("Reply 20.");
  await expect(marked(page)).toBeInViewport();
  expect(await page.evaluate(() => [...(CSS.highlights.get("found") ?? [])].map(String))).toEqual(["eply 20."]);
  await inspect(page, "find");
  await page.keyboard.press("Enter");
  await expect(marked(page)).toContainText("say Reply 20.");
  await page.keyboard.press("Escape");
  await expect(composer(page)).toBeFocused();

  await search(page, "unheard");
  await expect(page.getByText("Nothing matches.")).toBeVisible();
  await inspect(page, "search-empty");
});

test("a deleted session is brought back, or goes for good", async ({ page, daemon, open }) => {
  daemon.configure({ trash_time: "168h" });
  await daemon.call("config/reload", {});
  const [kept, gone] = [await daemon.session("Rate limiter", "hello"), await daemon.session("Old spike", "hello")];
  await daemon.call("session/delete", { sessionId: gone });
  await daemon.call("session/delete", { sessionId: await daemon.session("Typo") });
  await open(kept);
  await expect(button(page, "Retry")).toBeEnabled();
  await choose(page, "Delete session");
  await expect(sidebar(page)).not.toContainText(/Rate limiter|Old spike/);
  await button(page, "Undo").click();
  await send(page, "wait");
  await expect(button(page, "Stop")).toBeVisible();
  await choose(page, "Delete session");
  await expect(dialog(page)).toContainText("in the trash for 7 days");
  await button(dialog(page), "Stop and delete").click();
  await button(page, "Dismiss").click();

  await page.getByRole("link", { name: "Trash" }).click();
  const deleted = page.getByRole("list", { name: "Deleted sessions" }).getByRole("listitem");
  await expect(deleted).toHaveText([/^Rate limiter/, /^Typo/, /^Old spike/]);
  await inspect(page, "trash");
  await page.getByRole("link", { name: "Rate limiter" }).click();
  await expect(page.getByText("This session is in the trash.")).toBeVisible();
  await expect(button(page, "Retry")).toHaveCount(0);
  await page.goBack();
  await button(deleted.first(), "Restore").click();
  await expect(sidebar(page)).toContainText("Rate limiter");
  await button(deleted.first(), "Delete for good").click();
  await button(dialog(page), "Delete for good").click();
  await expect(deleted).toHaveText([/^Old spike/]);
  await button(page, "Empty the trash").click();
  await button(dialog(page), "Empty the trash").click();
  await expect(page.getByRole("heading", { name: "The trash is empty" })).toBeVisible();
  await expect(daemon.call("session/get", { sessionId: gone })).rejects.toThrow();
});

test("a session is asked aside, cloned, and handed off from a machine that has gone offline", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  const sessionId = await server.session("Flaky test");
  await server.converse(sessionId, "usage\nsay The clock is the culprit");
  await open(sessionId);
  await expect(sidebar(page)).toContainText("$0.18 today");
  await choose(page, "Ask a side question");
  await dialog(page).getByLabel("Question").fill("What was found?");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Answer" })).toContainText(/culprit.*What was found/s);
  await inspect(page, "side-question");
  await page.keyboard.press("Escape");
  await expect(transcript(page)).not.toContainText("What was found");

  await groupByMachine(page);
  await choose(page, "Clone session");
  await expect(page.getByRole("heading", { name: "Flaky test (copy)" })).toBeVisible();
  await expect(sidebar(page).getByRole("region", { name: "buildbox" }).getByRole("link")).toHaveText([
    /^Flaky testIdle/,
    /^Flaky test \(copy\)/,
  ]);

  await server.stop();
  await expect(page.getByText("Nothing can be sent until it is back")).toBeVisible();
  await expect(button(page, "Retry")).toBeDisabled();
  await choose(page, "Hand off");
  await expect(dialog(page).getByRole("radio", { name: "laptop" })).toBeChecked();
  await inspect(page, "hand-off");
  await button(dialog(page), "Hand off").click();
  await expect(
    sidebar(page).getByRole("region", { name: "laptop" }).getByRole("img", { name: "handed off" }),
  ).toBeVisible();
  await send(page, "recall");
  await expect(transcript(page)).toContainText(/I was told:.*The clock is the culprit/s);
  await button(page, "Details").click();
  await expect(page.getByRole("region", { name: "Details" })).toContainText(
    /Made fromFlaky test.*2 yours, 2 the agent’s/,
  );
  await button(page, "Session actions").click();
  await inspect(page, "handed-off");
});

test("an export is imported on another machine, as is an agent's own session, and a folder's last is reopened", async ({
  page,
  daemon,
  server,
  open,
}) => {
  const sessionId = await daemon.session("Café: a/b");
  await daemon.converse(sessionId, "say Worth keeping");
  await server.join(daemon);
  execFileSync(join(daemon.bin, "git"), ["init", "-qb", "checkout-fix", daemon.workspace], { env: {} });
  await open(sessionId);
  await groupByMachine(page);
  let file = "";
  for (const [format, extension] of Object.entries({ Markdown: "md", HTML: "html", JSON: "json" })) {
    await choose(page, "Export");
    await dialog(page).getByRole("radio", { name: format }).check();
    if (format === "JSON") await inspect(page, "export");
    const [download] = await Promise.all([page.waitForEvent("download"), button(page, "Download").click()]);
    expect(download.suggestedFilename()).toBe(`Café-a-b.${extension}`);
    file = await download.path();
    expect(readFileSync(file, "utf8")).toContain("Worth keeping");
  }

  await search(page, "import");
  await page.keyboard.press("Enter");
  await dialog(page).getByRole("radio", { name: "buildbox" }).check();
  const picker = dialog(page).getByLabel("File", { exact: true });
  await picker.setInputFiles({ name: "cut.json", mimeType: "", buffer: readFileSync(file).subarray(0, 200) });
  await button(dialog(page), "Import").click();
  await expect(dialog(page).getByRole("alert")).toContainText("imported");
  await inspect(page, "import");
  await picker.setInputFiles(file);
  await button(dialog(page), "Import").click();
  await expect(sidebar(page).getByRole("region", { name: "buildbox" }).locator("[aria-current=page]")).toContainText(
    "Café",
  );
  await expect(reply(page, "Worth keeping")).toBeVisible();

  await button(page, "New session").click();
  await button(dialog(page), "Import…").click();
  await dialog(page).getByRole("radio", { name: "scripted" }).check();
  await expect(dialog(page).getByRole("listitem")).toContainText("Fix the build");
  await inspect(page, "import-agent");
  await dialog(page).getByRole("button", { name: "Fix the build" }).click();
  await expect(reply(page, "replayed history")).toBeVisible();

  await button(page, "New session").click();
  await choice(page, "Project").selectOption("shop on laptop");
  await expect(dialog(page)).toContainText("checkout-fix");
  await inspect(page, "reopen");
  await button(page, "Reopen its last session").click();
  await expect(page).toHaveURL(new RegExp(sessionId));
});

test("a tree of more than one page is drawn only where it is seen, and its first entry can be opened", async ({
  page,
  daemon,
  open,
}) => {
  const length = 11_000;
  const entries = Array.from({ length }, (_, at) => ({
    id: `e${at}`,
    parentId: at ? `e${at - 1}` : undefined,
    kind: at % 2 ? "assistant" : "user",
    text: `Message ${at}`,
    createdAt: "2026-01-02T03:04:05Z",
  }));
  const session = { agent: "scripted", workspace: daemon.workspace, mode: "ask", leafId: `e${length - 1}` };
  const buffer = Buffer.from(JSON.stringify({ format: "switchboard.export.v1", session, entries }));
  await open();
  await search(page, "import");
  await page.keyboard.press("Enter");
  await dialog(page).getByLabel("File", { exact: true }).setInputFiles({ name: "long.json", mimeType: "", buffer });
  await button(dialog(page), "Import").click();
  await expect(reply(page, `Message ${length - 1}`)).toBeInViewport();
  await button(page, "Tree").click();
  await expect(page.getByRole("option", { name: `Message ${length - 1} here` })).toBeInViewport();
  expect(await page.getByRole("option").count()).toBeLessThan(100);
  for (const key of ["Home", "Enter"]) await page.getByRole("listbox").press(key);
  await expect(marked(page)).toHaveText("Message 0");
  await expect(marked(page)).toBeInViewport();
});

test("a large summary says what it takes, and waits for a yes", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Long talk");
  for (let turn = 0; turn < 6; turn++) await daemon.converse(sessionId, "long 100000");
  await daemon.converse(sessionId, "say The end");
  await open(sessionId);
  await choose(page, "Capture as a skill");
  await expect(button(dialog(page), "Summarise and draft")).toBeVisible();
  await inspect(page, "large-summary-skill");
  await page.keyboard.press("Escape");

  await choose(page, "Ask a side question");
  await dialog(page).getByLabel("Question").fill("What was found?");
  await page.keyboard.press("Enter");
  await expect(dialog(page).getByRole("alert")).toContainText(/That takes \d requests to the model/);
  await expect(button(dialog(page), "Ask")).toBeDisabled();
  await dialog(page).getByRole("checkbox", { name: "Make this large summary" }).check();
  await inspect(page, "large-summary");
  await button(dialog(page), "Ask").click();
  await expect(page.getByRole("region", { name: "Answer" })).toBeVisible();
});

test("the card of a large summary offers no rule", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Long talk");
  await daemon.converse(sessionId, ...Array(6).fill("long 100000"), "say The end");
  const { session } = await daemon.call("session/clone", { sessionId });
  await open(session.id);
  await send(page, "say hi");
  const card = page.getByRole("article").filter({ hasText: "Summarise this long conversation" });
  await expect(card.getByRole("button", { name: "Approve" })).toBeVisible();
  await expect(card.getByRole("button", { name: "Always allow…" })).toHaveCount(0);
});

test("closing Edit and resend during its summary changes nothing", async ({ page, daemon, provider, open }) => {
  await daemon.call("provider/save", { name: "lab", baseUrl: provider.url, apiKey: provider.key });
  const sessionId = await daemon.session("Redo", undefined, { agent: "builtin", model: "lab/acme/coder-1" });
  provider.replies.push("First answer.");
  await daemon.converse(sessionId, "first try");
  await open(sessionId);
  const release = provider.hold("What was tried.");
  await page.getByRole("article", { name: "Your message" }).hover();
  await button(page, "Edit and resend").click();
  await page.getByRole("textbox", { name: "Edited message" }).fill("second try");
  await page.getByRole("checkbox", { name: /Bring a summary along/ }).check();
  await button(page, "Resend").click();
  await expect.poll(() => provider.requests.length).toBe(2);
  await page.keyboard.press("Escape");
  await expect(page.getByRole("dialog")).toBeHidden();
  release();
  await expect(page.getByText("the session stays where it was")).toBeVisible();
  const said = async () => (await daemon.call("session/transcript", { sessionId })).entries.map(({ text }) => text);
  expect(await said()).toEqual(["first try", "First answer."]);

  // The edit and the summary are both kept, so the model is asked only for its answer.
  provider.replies.push("Second answer.");
  await page.getByRole("article", { name: "Your message" }).hover();
  await button(page, "Edit and resend").click();
  await page.getByRole("checkbox", { name: /Bring a summary along/ }).check();
  await button(page, "Resend").click();
  await expect.poll(said).toEqual(["What was tried.", "second try", "Second answer."]);
});
