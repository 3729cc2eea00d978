import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, composer, expect, inspect, interpose, reply, send, test, transcript } from "./fixtures";
import type { Provider } from "./provider";

const phone = { width: 390, height: 800 };
const link = (page: Page, name: string) => page.getByRole("link", { name, exact: true });
const memories = (page: Page) => page.getByRole("list", { name: "Memories", exact: true }).getByRole("listitem");

async function builtin(daemon: Daemon, provider: Provider, name: string) {
  await daemon.call("provider/save", { name: "lab", baseUrl: provider.url, apiKey: provider.key });
  return daemon.session(name, undefined, { agent: "builtin", model: "lab/acme/coder-1" });
}

async function act(page: Page, name: string) {
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name }).click();
}

test("a memory is added and given to a turn, which says why, and another is drawn from it", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  await open(await builtin(daemon, provider, "Style"));
  await link(page, "Library").click();
  await expect(page.getByText("Memory is off")).toBeVisible();
  await inspect(page, "memory-off");
  await button(page, "Turn on memory").click();
  await button(page, "Add a memory").click();
  await page.getByLabel("What agents should know").fill("Indent with <b>tabs</b>");
  await page.getByLabel("Applies in").selectOption({ label: "~/shop" });
  await page.getByLabel("Tags").fill("style, go");
  await inspect(page, "memory-add");
  await button(page, "Add").click();
  await expect(memories(page)).toHaveText([/<b>tabs<\/b>~\/shop · #\w+ · #\w+Core/]);
  for (const word of ["one", "two", "three", "four", "five", "six"])
    await daemon.call("memory/add", { text: `House rule ${word}`.padEnd(2000, " and so on"), layer: "core" });

  await page.getByRole("link", { name: /^Style/ }).click();
  provider.replies.push("Noted.", '{"memories": [{"text": "Prefers rebasing to merging", "confidence": 0.8}]}');
  await send(page, "I prefer rebasing");
  await expect(reply(page, "Noted.")).toBeVisible();
  expect(JSON.stringify(provider.requests[0])).toContain("Indent with");
  await button(page, "6 memories · added context · 1 core memory left out").click();
  await expect(page.getByRole("list", { name: "Why these memories" })).toContainText("Indent with <b>tabs</b>");
  await button(page, "Tree").click();
  await expect(page.getByRole("listbox", { name: "Entries" }).getByRole("option")).toHaveText([/rebasing/, /Noted/]);
  await inspect(page, "memory-why");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Remember from this session" }).click();
  await expect(page.getByRole("dialog")).toContainText("Prefers rebasing to merging");
  await inspect(page, "memory-drawn");
  await button(page, "Discard").click();
  await expect(button(page, "Discarded")).toBeVisible();
  await button(page, "See all memories").click();
  await expect(memories(page)).toHaveCount(7);
});

test("a memory is promoted, relaxed and forgotten, and a viewer can only look", async ({
  page,
  browser,
  daemon,
  open,
}) => {
  await daemon.call("memory/configure", { enabled: true });
  await daemon.call("memory/add", { text: "Indent with tabs", layer: "core" });
  await daemon.call("memory/add", { text: "Prefers rebasing", layer: "soft", workspace: daemon.workspace });
  await open(await daemon.session("Style"));
  await act(page, "Go to memory");
  await page.getByLabel("Summarise after each turn").click();
  await expect(page.getByLabel("Summarise after each turn")).toBeChecked();
  await page.getByRole("button", { name: /^Prefers rebasing/ }).click();
  await inspect(page, "memory");
  await page.getByLabel("Filter memories").fill("rebasing");
  await button(page, "Promote to core").click();
  await button(page, "Promote to global").click();
  await button(page, "Relax to one workspace…").click();
  await button(page, "Relax").click();
  await expect(memories(page)).toHaveText([/~\/shopCore/]);
  await button(page, "Forget…").click();
  await button(page, "Forget").click();
  await expect(page.getByText("No memory matches")).toBeVisible();
  expect(await daemon.call("memory/status", {})).toMatchObject({ core: 1, soft: 0, autoSummary: true });

  const viewer = await (await browser.newContext({ viewport: phone, ignoreHTTPSErrors: true })).newPage();
  await viewer.goto(await daemon.invite({ role: "viewer" }));
  await button(viewer, "Show sessions").click();
  await link(viewer, "Library").click();
  await viewer.getByRole("button", { name: /^Indent with/ }).click();
  await expect(viewer.getByText("not yet")).toBeVisible();
  await expect(viewer.getByRole("button", { name: /Add|Turn off|Promote|Forget/ })).toHaveCount(0);
  await inspect(viewer, "memory-narrow");
  await viewer.context().close();
});

test("a skill is captured and reviewed, replaces another only after a yes, and is used", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  const skill = (steps: string) => `---\nname: release\ndescription: How to cut a release\n---\n${steps}\n`;
  const file = ".switchboard/skills/release/SKILL.md";
  daemon.put(file, skill("The old way."));
  daemon.put(".switchboard/skills/broken/SKILL.md", "No front matter");
  const sessionId = await builtin(daemon, provider, "Release 1.2");
  provider.replies.push("Released.", skill("Tag first."));
  await daemon.converse(sessionId, "Tag, then push");
  await open(await daemon.session("Afterwards"));
  await act(page, "Go to skills");
  await expect(page.getByRole("region", { name: "Not in use" })).toContainText("broken/SKILL.md");
  await inspect(page, "skills");
  await button(page, "Capture from a session").click();
  await page.getByRole("button", { name: /^Release 1.2/ }).click();
  const editor = page.getByRole("textbox", { name: "SKILL.md" });
  await expect(editor).toHaveValue(/Tag first/);
  const edited = skill("Tag first, push second.").replace("How to cut", "Cuts");
  await editor.fill(edited);
  await page.keyboard.press("Escape");
  await button(page, "Capture from a session").click();
  await page.getByRole("button", { name: /^Release 1.2/ }).click();
  await expect(editor).toHaveValue(edited);
  await button(page, "Save skill").click();
  await expect(page.getByRole("alert")).toContainText("there already");
  expect(readFileSync(join(daemon.home, file), "utf8")).toContain("The old way.");
  await inspect(page, "capture");
  await page.setViewportSize(phone);
  await inspect(page, "capture-narrow");
  await button(page, "Replace it").click();
  await expect(page.getByRole("listitem", { name: "release" })).toContainText("Cuts a release");

  await act(page, "Afterwards");
  await send(page, "/skill:release v2");
  await expect(transcript(page)).toContainText("Tag first, push second.");
});

test("the command menu offers trust, a template shows what was sent, and /copy stays in the page", async ({
  page,
  context,
  daemon,
  open,
}) => {
  daemon.put(
    "shop/.switchboard/prompts/fix.md",
    "---\ndescription: Fix a test\nargument-hint: name\n---\nMend $ARGUMENTS now",
  );
  daemon.put(".switchboard/prompts/broken.md", "---\n: [\n---\n");
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  const wire = await interpose(page);
  const sessionId = await daemon.session("Commands");
  await open(sessionId);
  await composer(page).fill("/");
  await expect(page.getByText("1 skill or template file did not load")).toBeVisible();
  await expect(page.getByRole("option", { name: "/fix" })).toHaveCount(0);
  await inspect(page, "commands");
  await button(page, "Trust this workspace").click();
  await page.getByRole("option", { name: "/fix name Fix a test Template" }).click();
  await page.keyboard.type("TestCart");
  await page.keyboard.press("Enter");
  await expect(reply(page, "You said: Mend TestCart now")).toBeVisible();
  const typed = page.getByRole("article", { name: "Your message" }).first();
  await expect(typed).not.toContainText("Mend");
  await button(typed, "What was sent").click();
  await expect(typed).toContainText("Mend TestCart now");

  await send(page, "/copy");
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("You said: Mend TestCart now");
  expect(wire.sent.filter((message) => /copy|plugin\/footer/.test(message))).toEqual([]);

  const selection = { text: "total", startLine: 3, endLine: 9 };
  const editor = { activeFile: join(daemon.workspace, "cart.go"), selection, diagnostics: [{ message: "unused" }] };
  await daemon.call("turn/start", { sessionId, text: "say Looking", context: editor });
  await expect(transcript(page)).toContainText("cart.goSelection, lines 3–91 diagnostic");
  await inspect(page, "sent");
  await button(page, "Retry").last().click();
  await expect(transcript(page)).toContainText(/cart.goSelection, lines 3–91 diagnostic.*Branch 2 of 2/);
  await act(page, "Go to skills");
  await button(page, "Stop trusting").click();
  await expect(page.getByText("which are not used")).toBeVisible();
});

test("a reload brings a plugin's footer and command to a live session, and lists what is broken", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("Plugins"));
  daemon.put(
    ".switchboard/plugins/mood/plugin.yaml",
    "description: Keeps a mood\nrun: [sh, run.sh]\nfooter: true\ncommands: [{name: mood, hint: word}]",
  );
  daemon.put(".switchboard/plugins/mood/mood", "calm\n");
  daemon.put(
    ".switchboard/plugins/mood/run.sh",
    '[ -z "$PLUGIN_ARGS" ] || echo "$PLUGIN_ARGS" >mood; read m <mood; echo "<b>$m</b>"',
  );
  daemon.put(".switchboard/plugins/crash/plugin.yaml", "run: [sh, -c, 'exit 3']\nfooter: true");
  daemon.put(".switchboard/plugins/broken/plugin.yaml", "footer: true");
  await act(page, "Reload the plugins");
  const footer = page.getByRole("list", { name: "From plugins" });
  await expect(footer).toHaveText("<b>calm</b>");
  await send(page, "/mood bright");
  await expect(transcript(page).locator("pre")).toHaveText("<b>bright</b>");
  await expect(footer).toHaveText("<b>bright</b>");
  await expect(button(page, "Retry")).toHaveCount(0);
  await inspect(page, "footer");

  await act(page, "Go to plugins");
  await expect(page.getByRole("listitem", { name: "broken" })).toContainText("not loaded");
  await expect(page.getByRole("listitem", { name: "crash" })).toContainText("Failed just now");
  await inspect(page, "plugins");
  await button(page, "Reload plugins").click();
  await expect(page.getByRole("listitem", { name: "crash" })).not.toContainText("Failed");
});
