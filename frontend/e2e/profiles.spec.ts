import { button, card, choice, composer, decide, expect, inspect, openSettings, reply, send, test } from "./fixtures";

const profiles = {
  reviewer: { max_mode: "ask", attachments: false, workspace: "~/shop", persona: "Reviewer", context: "Be strict." },
  careful: { max_mode: "ask" },
  reader: { allowed_tools: ["read", "grep"], memory: false },
};

test("a new profile is noticed, and restricts a session, its plan and a single turn", async ({
  page,
  daemon,
  open,
}) => {
  const free = await daemon.session("Free", undefined, { mode: "yolo" });
  await open(free);
  await page.getByRole("link", { name: "Library" }).click();
  await page.getByRole("link", { name: "Profiles" }).click();
  daemon.configure({ profiles });
  await expect(page.getByRole("listitem", { name: "reviewer" })).toContainText("Ask mode at most");
  await inspect(page, "profiles");

  await button(page, "New session").click();
  await choice(page, "Project").selectOption("Another folder…");
  await page.getByRole("textbox", { name: "Folder" }).fill("~/elsewhere");
  await choice(page, "Mode").selectOption("Yolo");
  await page.getByRole("combobox", { name: "Profile" }).selectOption("reviewer");
  await expect(page.getByRole("textbox", { name: "Folder" })).toHaveValue("~/shop");
  await expect(choice(page, "Mode")).not.toContainText("Yolo");
  await expect(choice(page, "Mode")).toHaveValue("ask");
  await inspect(page, "new-profile");
  await button(page, "Start session").click();
  await expect(page.locator("header")).toContainText("Reviewer");
  await expect(button(page, "Attach files")).toHaveCount(0);
  await button(page, "Mode: Ask").click();
  await expect(page.getByRole("menuitemradio", { name: /^Auto/ })).toBeDisabled();
  await page.getByRole("menuitemradio", { name: /^Plan/ }).click();
  await send(page, "plan Tidy up");
  await button(page, "Then continue in Ask mode").click();
  await expect(page.getByRole("menuitemradio", { name: /^Yolo/ })).toBeDisabled();
  await inspect(page, "plan-profile");
  await page.keyboard.press("Escape");

  await page.getByRole("link", { name: /^Free/ }).click();
  await button(page, "Restrict turn").click();
  await expect(page.getByRole("menuitemradio", { name: /^reader/ })).toBeDisabled();
  await page.getByRole("menuitemradio", { name: /^careful/ }).click();
  await send(page, "run true\nsay Finished");
  await expect(button(page, "Restrict turn")).toBeVisible();
  await decide(card(page, "Run this command?"), "Approve");
  await expect(reply(page, "Finished")).toBeVisible();
  await button(page, "Retry").click();
  await expect(card(page, "Run this command?")).toBeVisible();
});

test("a restricted device is told so, and is offered only what its profile allows", async ({
  page,
  browser,
  daemon,
  server,
  open,
}) => {
  for (const machine of [daemon, server]) {
    machine.configure({ profiles });
    await machine.call("config/reload", {});
  }
  await server.call("link/join", { link: await daemon.invite({ role: "machine" }), profile: "careful" });
  await daemon.call("memory/configure", { enabled: true });
  const free = await daemon.session("Free", "say Hello");
  await open();
  await openSettings(page, "Machines");
  await expect(page.getByRole("listitem", { name: "buildbox" }).first()).toContainText("under the profile careful");
  await button(page, "Invite").click();
  await page.getByRole("radio", { name: /^Admin/ }).check();
  await page.getByLabel("Device name").fill("guest");
  await page.getByRole("combobox", { name: "Profile" }).selectOption("careful");
  await button(page, "Make a link").click();
  const command = await page.getByText("switchboard connect").innerText();
  await button(page, "Done").click();

  const guest = await (await browser.newContext({ ignoreHTTPSErrors: true })).newPage();
  await guest.goto(command.split("'")[1] ?? "");
  await guest.getByRole("link", { name: "This device is under the profile careful" }).click();
  await expect(guest.getByRole("listitem", { name: "careful" })).toContainText("restricts this device");
  await expect(button(guest, "Add a profile")).toHaveCount(0);
  await guest.getByRole("link", { name: "Memory" }).click();
  await expect(guest.getByText("Nothing is remembered yet")).toBeVisible();
  await expect(button(guest, "Add a memory")).toHaveCount(0);
  await guest.goto(new URL(`#/session/${free}`, guest.url()).href);
  await expect(guest.getByText("this session is less restricted")).toBeVisible();
  await expect(composer(guest).or(button(guest, "New team run"))).toHaveCount(0);
  await inspect(guest, "restricted");
  await button(guest, "Continue in a clone").click();
  await expect(guest.locator("header")).toContainText("careful");
  await send(guest, "run true\nsay Mine");
  await expect(button(guest, "Approve")).toBeVisible();
  await expect(button(guest, "Always allow…")).toHaveCount(0);
  await decide(guest, "Approve");
  await expect(reply(guest, "Mine")).toBeVisible();
  await guest.setViewportSize({ width: 390, height: 800 });
  await inspect(guest, "restricted-narrow");
  await guest.context().close();
  // The link is listed too, until the page has heard that it was used.
  await expect(page.getByRole("listitem", { name: "guest" })).toHaveText([/under the profile careful/]);
  await expect(page.getByRole("listitem", { name: "guest", exact: true })).toBeVisible();

  await server.stop();
  await page.getByRole("link", { name: "Library" }).click();
  await button(page, "On laptop").click();
  await page.getByRole("menuitemradio", { name: "buildbox" }).click();
  await expect(page.getByText("can be seen once it is back")).toBeVisible();
  await inspect(page, "library-offline");
});

test("an open session follows a reload that was made elsewhere", async ({ page, daemon, open }) => {
  daemon.configure({ profiles });
  await daemon.call("config/reload", {});
  await open(await daemon.session("Held", undefined, { profile: "careful" }));
  await expect(button(page, "Attach files")).toBeVisible();
  daemon.configure({ profiles: { careful: { max_mode: "plan", attachments: false } } });
  await daemon.call("config/reload", {});
  await expect(button(page, "Mode: Plan")).toBeVisible({ timeout: 20_000 });
  await expect(button(page, "Attach files")).toHaveCount(0);
});
