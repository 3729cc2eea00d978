import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { type Daemon, scriptedAgent } from "./daemon";
import { button, expect, inspect, openSettings, reply, send, test } from "./fixtures";

const configFile = ".switchboard/config.yaml";
const textOf = (daemon: Daemon, path = configFile) => readFileSync(join(daemon.home, path), "utf8");
const field = (page: Page, name: string) => page.getByRole("textbox", { name, exact: true });
const visit = (page: Page, route: string) => page.goto(new URL(`#/${route}`, page.url()).href);
const byHand = `# Mine.\r\ndefault_mode: ask  # Careful.\r\nauto_titles: false\r\nagents:\r\n  scripted: {command: [${scriptedAgent}]}\r\n`;

test("settings are changed beside what was written by hand, and a bad value is not saved", async ({
  page,
  daemon,
  open,
}) => {
  daemon.put(configFile, byHand);
  await daemon.session("Any");
  await open();
  await openSettings(page, "General");
  await page.getByRole("combobox", { name: "Default mode" }).selectOption("auto");
  await field(page, "Keep an idle agent").fill("soon");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText("not a length of time");
  await inspect(page, "settings-general");
  await field(page, "Keep an idle agent").fill("30m");
  await page.keyboard.press("Enter");
  await expect.poll(() => textOf(daemon)).toBe(`${byHand.replace("ask", "auto")}idle_timeout: 30m\r\n`);

  await page.getByRole("checkbox", { name: "Ask the agent for titles" }).check();
  await expect.poll(() => textOf(daemon)).toContain("auto_titles: true");

  await openSettings(page, "Sandbox");
  for (const path of ["~/sdk", "/opt/tools"]) {
    await field(page, "Add to Readable paths").fill(path);
    await page.keyboard.press("Enter");
    await expect(field(page, "Add to Readable paths")).toHaveValue("");
  }
  await inspect(page, "settings-sandbox");
  await button(page, "Remove ~/sdk").click();
  await expect.poll(() => textOf(daemon)).toContain("sandbox:\r\n  readable: [/opt/tools]\r\n");

  await openSettings(page, "Models");
  await page.getByRole("checkbox", { name: "Compact by itself" }).uncheck();
  await field(page, "Tokens to keep free").fill("20000");
  await page.keyboard.press("Tab");
  await expect.poll(() => textOf(daemon)).toContain("auto_compact: false\r\ncompact_reserve: 20000\r\n");
  await inspect(page, "settings-models");
});

test("an agent and a profile are added, changed and removed", async ({ page, daemon, open }) => {
  await daemon.session("Any");
  await open();
  await openSettings(page, "Agents");
  await button(page, "Add an agent").click();
  await field(page, "Name").fill("mine");
  await field(page, "Command").fill(scriptedAgent);
  await field(page, "Variables").fill("PORT=8080");
  await inspect(page, "settings-add-agent");
  await button(page, "Save").click();
  await expect(button(page.getByRole("listitem", { name: "mine" }), "Start a session")).toBeVisible();
  expect(JSON.parse(textOf(daemon)).agents.mine).toEqual({ command: [scriptedAgent], env: { PORT: "8080" } });
  await button(page, "Change mine").scrollIntoViewIfNeeded();
  await inspect(page, "settings-agents");

  await visit(page, "profiles");
  await button(page, "Add a profile").click();
  await field(page, "Name").fill("reviewer");
  await page.getByRole("combobox", { name: "Loosest mode" }).selectOption("ask");
  await field(page, "Only these tools").fill("teleport");
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toContainText(/^Only these tools: .*teleport.*mcp__SERVER__TOOL/);
  await field(page, "Only these tools").fill("read\ngrep");
  await inspect(page, "settings-add-profile");
  await button(page, "Save").click();
  await button(page, "Change reviewer").click();
  await page.getByRole("checkbox", { name: "Allow images and files" }).uncheck();
  await button(page, "Save").click();
  await expect(page.getByRole("listitem", { name: "reviewer" })).toContainText(
    /Ask mode at most.*read, grep.*No images/,
  );
  await button(page, "Remove reviewer").click();
  await button(page, "Remove").click();
  await expect(page.getByText("There is none yet")).toBeVisible();
});

test("a broken file is announced and mended, and an edit from elsewhere is not written over", async ({
  page,
  daemon,
  open,
}) => {
  daemon.put(configFile, "default_mode: asc\n");
  await expect.poll(async () => (await daemon.call("config/get", {})).problem).toBeDefined();
  await open();
  await expect(page.getByRole("alert")).toContainText(/keeps its last good settings.*line 1: default_mode/);
  await page.getByRole("link", { name: "Mend the file" }).click();
  const text = field(page, "~/.switchboard/config.yaml");
  await text.fill("default_mode: plan\n");
  daemon.put(configFile, "default_mode: asc\n# From an editor.\n");
  await expect(page.getByText("# From an editor.")).toBeVisible();
  await expect(button(page, "Save")).toBeDisabled();
  await inspect(page, "settings-file");
  await button(page, "Go on with mine").click();
  await button(page, "Save").click();
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect(textOf(daemon)).toBe("default_mode: plan\n");
});

test("a hub is offered only what a joined machine allows", async ({ page, daemon, server, open }) => {
  server.configure({ sandbox: { readable: ["/opt/tools"] } });
  await server.join(daemon);
  const { machines } = await daemon.call("machine/list", {});
  const id = machines.find(({ local }) => !local)?.id;
  await open();
  await visit(page, `settings/${id}`);
  await page.getByRole("combobox", { name: "Default mode" }).selectOption("plan");
  await expect.poll(async () => (await server.call("agent/list", {})).defaultMode).toBe("plan");
  await page.getByRole("link", { name: "Sandbox" }).click();
  await expect(button(page, "Remove /opt/tools")).toBeVisible();
  await expect(page.getByRole("main").getByRole("textbox")).toHaveCount(0);
  await page.getByRole("link", { name: "config.yaml" }).click();
  await expect(page.getByText("no hub can")).toBeVisible();

  await server.call("link/leave", {});
  const link = await daemon.invite({ role: "machine" });
  await server.call("link/join", { link, allowDirs: [server.workspace] });
  for (const route of ["settings", "models", "plugins"]) {
    await visit(page, `${route}/${id}`);
    await expect(page.getByText("buildbox shows this hub only some of its folders")).toBeVisible();
    await expect(page.getByRole("alert")).toHaveCount(0);
  }
  await visit(page, `agents/${id}`);
  await expect(page.getByRole("listitem", { name: "Codex" })).toContainText("Not installed");
  await expect(button(page, "Install")).toHaveCount(0);
});

test("an error that names a section of the settings leads there", async ({ page, daemon, open }) => {
  await open(await daemon.session("Lost", "fail Enter a valid key under Models in Settings."));
  await page.getByRole("link", { name: "Models in Settings" }).first().click();
  await expect(page.getByRole("heading", { name: "Providers" })).toBeVisible();
});

test("a template and a skill are made, edited and deleted in the Library", async ({ page, daemon, open }) => {
  const id = await daemon.session("Any");
  await open();
  await visit(page, "skills");
  await button(page, "New skill").click();
  await field(page, "Name").fill("notes");
  await field(page, "Description").fill('Notes: "short" ones');
  await field(page, "Instructions").fill("Keep them short.");
  await inspect(page, "library-new-skill");
  await button(page, "Save").click();
  await expect(page.getByRole("listitem", { name: "notes" })).toContainText('Notes: "short" ones');

  await button(page, "New template").click();
  await field(page, "Name").fill("greet");
  await page.getByRole("textbox", { name: "Prompt" }).fill("say Hello $ARGUMENTS");
  await button(page, "Save").click();
  await button(page, "Edit /greet").click();
  await field(page, "~/.switchboard/prompts/greet.md").fill("say Goodbye $ARGUMENTS");
  await page.keyboard.press("Escape");
  await button(page, "Edit /greet").click();
  await expect(field(page, "~/.switchboard/prompts/greet.md")).toBeFocused();
  await inspect(page, "library-edit");
  await button(page, "Save").click();
  await expect(page.getByRole("listitem", { name: "greet" })).toContainText("Goodbye");

  daemon.put(".switchboard/skills/notes/SKILL.md", "Broken by hand.");
  await expect(button(page, "Edit ~/.switchboard/skills/notes/SKILL.md")).toBeVisible();
  await inspect(page, "library-files");
  await button(page, "Delete ~/.switchboard/skills/notes/SKILL.md").click();
  await inspect(page, "library-delete");
  await button(page, "Delete").click();
  await expect(page.getByText("Not in use")).toBeHidden();
  expect((await daemon.call("skill/list", {})).problems).toEqual([]);
  await open(id);
  await send(page, "/greet Ana");
  await expect(reply(page, "Goodbye Ana")).toBeVisible();
});

test("an unused link is cancelled, from its dialog or from the list", async ({ page, daemon, open }) => {
  await daemon.invite({ role: "viewer", name: "ana" });
  await open();
  await openSettings(page, "Machines");
  await button(page, "Invite").click();
  await button(page, "Make a link").click();
  await button(page, "Cancel the link").click();
  await expect(button(page, "Make a link")).toBeVisible();
  await page.keyboard.press("Escape");
  const unused = page.getByRole("region", { name: "Unused links" });
  await expect(unused.getByRole("listitem")).toHaveText([/Link for ana/]);
  await inspect(page, "unused-links");
  await button(unused, "Cancel").click();
  await expect(unused).toBeHidden();
  expect((await daemon.call("invite/list", {})).invites).toEqual([]);
});

/** What reaches past the screen's edge, and the controls that are too low for a finger. */
const misfits = (page: Page) =>
  page.locator("body").evaluate((body) => {
    const tooWide = [...body.querySelectorAll("main *")].filter(
      (one) => one.getBoundingClientRect().right > innerWidth + 1,
    );
    const tooSmall = [...body.querySelectorAll("button, select, summary, nav a, header a, .field")].filter(
      (one) => one.checkVisibility() && one.getBoundingClientRect().height < 40,
    );
    return [...tooWide, ...tooSmall].map(({ outerHTML }) => outerHTML.slice(0, 200));
  });

test("every section fits the narrowest phone, with targets for a finger", async ({
  page,
  daemon,
  server,
  provider,
  open,
}) => {
  test.slow();
  await daemon.call("machine/rename", { name: "a_very_long_name_for_a_machine_in_the_second_rack_of_the_lab" });
  await daemon.call("provider/save", {
    name: "company-gateway",
    api: "openai",
    baseUrl: provider.url,
    apiKey: provider.key,
  });
  await daemon.session("Any");
  await server.call("machine/rename", { name: "another_very_long_name_for_a_machine_in_the_third_rack" });
  await server.join(daemon);
  const joined = (await daemon.call("machine/list", {})).machines.find(({ local }) => !local)?.id;
  await page.setViewportSize({ width: 320, height: 700 });
  await open();
  const shown = {
    settings: "Keep an idle agent",
    agents: "MCP servers",
    [`agents/${joined}`]: "never through a hub",
    models: "Make default",
    sandbox: "Readable paths",
    machines: "Listens on",
    notifications: "While you are away",
    config: "A text with a fault",
    skills: "New template",
  };
  for (const [route, text] of Object.entries(shown)) {
    await visit(page, route);
    await expect(page.getByText(text).first()).toBeAttached();
    expect.soft(await misfits(page), route).toEqual([]);
    await inspect(page, `phone-${route.replace(/\/.*/, "-joined")}`);
  }
});

test("the inbox, a session and the sidebar fit that phone too", async ({ page, daemon, open }) => {
  const id = await daemon.session("Orders index", "think First.\nsay I will run it.\nrun make migrate");
  await page.setViewportSize({ width: 320, height: 700 });
  await open();
  await expect(page.getByRole("button", { name: /make migrate/ })).toBeVisible();
  expect.soft(await misfits(page), "inbox").toEqual([]);
  await inspect(page, "phone-inbox");
  await open(id);
  await expect(button(page, "Approve")).toBeEnabled();
  expect.soft(await misfits(page), "session").toEqual([]);
  await inspect(page, "phone-session");
  await button(page, "Show sessions").click();
  expect.soft(await misfits(page), "sidebar").toEqual([]);
  await inspect(page, "phone-sidebar");
});

test("a profile that the machine no longer defines is not said to restrict nothing", async ({ page, daemon, open }) => {
  await daemon.call("config/set", { key: "profiles.careful", value: { max_mode: "ask" } });
  const id = await daemon.session("Held", undefined, { profile: "careful" });
  await daemon.call("config/set", { key: "profiles.careful" });
  await open();
  await visit(page, `session/${id}`);
  await expect(page.getByTitle("Under the profile careful: The machine does not define it")).toBeVisible();
});
