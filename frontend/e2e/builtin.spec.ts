import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, card, decide, expect, inspect, openSettings, png, reply, send, test, transcript } from "./fixtures";

const phone = { width: 390, height: 800 };

test("a provider is added, mended and removed, and a viewer can only look", async ({
  page,
  browser,
  daemon,
  provider,
  open,
}) => {
  await open();
  await button(page, "Set up a model").click();
  await button(page, "Add a provider").click();
  await page.getByRole("radio", { name: "Another" }).check();
  await page.getByRole("textbox", { name: "Name" }).fill("lab");
  await page.getByLabel("Address").fill(provider.url);
  const key = page.getByLabel("API key");
  await key.fill("a-wrong-key");
  await expect(key).toHaveAttribute("type", "password");
  await inspect(page, "add-provider");
  await button(page, "Save").click();
  const lab = page.getByRole("listitem", { name: "lab", exact: true });
  await expect(lab).toContainText("Enter a valid key");

  await button(lab, "Change").click();
  await expect(key).toHaveValue("");
  await key.fill(provider.key);
  await button(page, "Save").click();
  await page.getByPlaceholder("Search 300 models").fill("coder 29");
  const model = page.getByRole("listitem", { name: "lab/acme/coder-299" });
  await expect(model).toContainText("32K context");
  await button(model, "Make default").click();
  await expect(page.getByText("Sessions use lab/acme/coder-299")).toBeVisible();
  await expect(lab).not.toContainText("Enter a valid key");
  await inspect(page, "models");

  const viewer = await (await browser.newContext({ viewport: phone, ignoreHTTPSErrors: true })).newPage();
  await viewer.goto(await daemon.invite({ role: "viewer" }));
  await button(viewer, "Show sessions").click();
  await openSettings(viewer, "Models");
  await expect(viewer.getByText("Sessions use lab/acme/coder-299")).toBeVisible();
  await expect(viewer.getByRole("button", { name: /Add|Change|Remove|default|Refresh|Start|Set window/ })).toHaveCount(
    0,
  );
  await inspect(viewer, "models-narrow");
  await viewer.context().close();

  await button(lab, "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(page.getByText("There is none yet")).toBeVisible();
});

test("a provider gets a header that is never shown again, and a model gets a window", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  provider.required.set("anthropic-workspace-id", "wrkspc_0123456789");
  await daemon.call("provider/save", { name: "lab", baseUrl: provider.url, apiKey: provider.key });
  await open();
  await openSettings(page, "Models");
  const lab = page.getByRole("listitem", { name: "lab", exact: true });
  await expect(lab).toContainText("Give it the header anthropic-workspace-id");
  await button(lab, "Change").click();
  await button(page, "Add a header").click();
  await expect(page.getByLabel("Name of header 1")).toBeFocused();
  await page.getByLabel("Name of header 1").fill("Anthropic-Workspace-Id");
  await page.getByLabel("Value of header 1").fill("wrkspc_0123456789");
  await inspect(page, "provider-headers");
  await button(page, "Save").click();
  await expect(lab).toContainText("Headers: anthropic-workspace-id");

  await button(lab, "Change").click();
  await expect(page.getByLabel("Value of header 1")).toHaveValue("");
  await button(page, "Save").click();
  await page.getByPlaceholder("Search 300 models").fill("coder-299");
  const model = page.getByRole("listitem", { name: "lab/acme/coder-299" });
  await button(model, "Set window").click();
  await page.getByRole("dialog").getByLabel("Tokens").fill("lots");
  await button(page, "Save").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("a number of tokens");
  await page.getByRole("dialog").getByLabel("Tokens").fill("20,000");
  await inspect(page, "model-window");
  await button(page, "Save").click();
  await expect(model).toContainText("20K context · set here");
  await page.setViewportSize(phone);
  await inspect(page, "model-window-narrow");
  await button(model, "Set window").click();
  await page.getByRole("dialog").getByLabel("Tokens").fill("");
  await button(page, "Save").click();
  await expect(model).toContainText("32K context");

  await button(lab, "Change").click();
  await button(page, "Remove header 1").click();
  await button(page, "Save").click();
  await expect(lab).toContainText("Give it the header anthropic-workspace-id");
});

test("a session is set up, retries, reads an image and makes an approved edit", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  await daemon.call("provider/save", { name: "lab", baseUrl: provider.url, apiKey: provider.key });
  const file = join(daemon.workspace, "total.css");
  writeFileSync(file, "width: 240px;\n");
  await open();
  writeFileSync(join(daemon.workspace, "shot.png"), await png(page, 200, 100), "base64");
  await button(page.getByRole("listitem", { name: "Built-in" }), "Start a session").click();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/shop");
  await button(page, "Model Choose a model").click();
  await page.getByPlaceholder("Search models").fill("coder-287");
  await page.getByRole("option", { name: /coder-287/ }).click();
  await page.getByText("System prompt and tools").click();
  await page.getByRole("textbox", { name: "System prompt" }).fill("Be brief.");
  await page.getByRole("checkbox", { name: "bash" }).uncheck();
  await inspect(page, "new-builtin");
  await button(page, "Start session").click();

  provider.replies.push({ status: 429 });
  const recover = provider.hold({ tool: "grep", input: { pattern: "240px" } });
  provider.replies.push(
    { tool: "read", input: { path: "shot.png" } },
    { tool: "read", input: { path: "total.css" } },
    { tool: "edit", input: { path: "total.css", old_string: "240px", new_string: "auto" } },
    "It can shrink now.",
    "Hello from another model.",
  );
  await send(page, "Let the total shrink");
  await expect(transcript(page)).toContainText("Attempt 1 failed");
  recover();
  await decide(card(page, "Apply this edit?"), "Approve");
  await expect(reply(page, "It can shrink now.")).toBeVisible();
  expect(readFileSync(file, "utf8")).toBe("width: auto;\n");
  await expect(page.getByRole("button", { name: /^Searched for 240px/ })).toBeVisible();
  await expect(transcript(page).getByRole("img", { name: "shot.png" })).toHaveJSProperty("naturalWidth", 200);
  const [first] = provider.requests;
  expect(first?.model).toBe("acme/coder-287");
  expect(JSON.stringify(first?.messages[0])).toContain("Be brief.");
  expect(first?.tools?.map((tool) => tool.function.name)).not.toContain("bash");

  await page.getByRole("button", { name: /^Model:/ }).click();
  await expect(page.getByText("250 more")).toBeVisible();
  await inspect(page, "model-picker");
  await page.keyboard.type("lab/unlisted");
  await page.keyboard.press("Enter");
  await expect(button(page, "Model: lab/unlisted")).toBeVisible();
  await send(page, "Who are you?");
  await expect(reply(page, "another model")).toBeVisible();
  expect(provider.requests.at(-1)?.model).toBe("unlisted");
});

test("the context is compacted, shown and edited, and a refused edit is kept", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  await daemon.call("provider/save", { name: "lab", baseUrl: provider.url, apiKey: provider.key });
  provider.replies.push("The cart is in cart.go.", "Its tests are in cart_test.go.");
  const options = { agent: "builtin", model: "lab/acme/coder-1" };
  await open(await daemon.session("Cart", "Where is the cart?", options));
  await send(page, "And its tests?");
  await expect(reply(page, "cart_test.go")).toBeVisible();

  const summarise = provider.hold("They looked for the **cart**.");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Compact" }).click();
  await expect(transcript(page)).toContainText("Compacting the context…");
  summarise();
  await page.getByRole("button", { name: /^Compacted by the operator 4 → 3 messages/ }).click();
  await expect(reply(page, "They looked for the cart.")).toBeVisible();

  await button(page, "Context").click();
  const panel = page.getByRole("region", { name: "Context" });
  const messages = panel.getByRole("list", { name: "Messages" }).getByRole("listitem");
  await expect(messages).toHaveText([/^Note by Switchboard/, /^Operator/, /^Model/]);
  await button(panel, "Edit").click();
  const editor = panel.getByRole("textbox");
  const kept = JSON.parse(await editor.inputValue()).slice(0, 1);
  const refused = JSON.stringify([...kept, { role: "system", content: "Use tabs." }], null, 2);
  await editor.fill(refused);
  await button(panel, "Save").click();
  await expect(panel.getByRole("alert")).toContainText('message 2: the role "system" is not allowed');
  await expect(editor).toHaveValue(refused);
  await inspect(page, "context-refused");
  await editor.fill(refused.replace('"role": "system"', '"role": "user"'));
  await button(panel, "Save").click();
  await expect(messages).toHaveText([/^Note by Switchboard/, /^Note by the operator.*Use tabs/]);
  for (const place of [panel, transcript(page)])
    await expect(place).toContainText("Context edited by the operator 3 → 2 messages");
  await messages.first().getByRole("button").click();
  await inspect(page, "context");
  await page.setViewportSize(phone);
  await inspect(page, "context-narrow");
  await button(page, "Hide context").click();
  await inspect(page, "compacted-narrow");
});

test("the demo opens beside the first run, says that its model is scripted, and leaves this hub alone", async ({
  page,
  context,
  daemon,
  open,
}) => {
  await open();
  await expect(button(page, "Set up a model")).toBeVisible();
  await inspect(page, "first-run-demo");
  const [demo] = await Promise.all([context.waitForEvent("page"), button(page, "Try the demo").click()]);
  const sessions = demo.getByRole("navigation", { name: "Sessions" });
  await expect(sessions.getByRole("link", { name: "Add a way to whisper" })).toBeVisible();
  await sessions.getByRole("link", { name: "Fix the failing test" }).click();
  await expect(demo.getByText("The model is scripted")).toBeVisible();
  await inspect(demo, "demo");
  expect((await daemon.call("session/list", {})).sessions).toEqual([]);
});
