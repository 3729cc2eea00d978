import { button, choice, expect, inspect, openSettings, test } from "./fixtures";

test("a sandbox asks about a host and a command outside, and a rule settles the host", async ({
  page,
  daemon,
  open,
}) => {
  for (const name of ["bash", "bwrap", "curl"]) daemon.link(name);
  const sessionId = await daemon.session("Contained", undefined, { mode: "sandbox" });
  await open(sessionId);
  await daemon.call("turn/start", { sessionId, text: "run switchboard outside echo out" });
  await expect(page.getByRole("article", { name: "Run this outside the sandbox, as you?" })).toBeVisible();
  await inspect(page, "sandbox-outside");
  await expect(button(page, "Approve")).toHaveAttribute("aria-disabled", "false");
  await button(page, "Approve").click();
  await expect(page.getByRole("button", { name: /^Ran switchboard outside/ })).toBeVisible();

  // The client is gone before the answer, so nothing is looked up or sent.
  await daemon.call("turn/start", { sessionId, text: "run curl -sm 0.5 https://new.test; echo gave up" });
  await expect(page.getByRole("article", { name: "Let the sandbox reach this host?" })).toContainText("new.test:443");
  await expect.poll(async () => (await daemon.call("session/transcript", { sessionId })).turns).toEqual([]);
  await inspect(page, "sandbox-card");
  await expect(button(page, "Always allow…")).toHaveAttribute("aria-disabled", "false");
  await button(page, "Always allow…").click();
  await expect(page.getByRole("dialog").getByRole("textbox", { name: "Host" })).toHaveValue("new.test");
  await inspect(page, "sandbox-host");
  await page.getByRole("dialog").locator("[type=submit]").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(button(page, "Always allow…")).toBeHidden();

  await openSettings(page, "Machines");
  await expect(page.getByText("The sandbox passes its self-test")).toBeVisible();
  await inspect(page, "sandbox-machine");
});

test("the first session asks for a default mode, with the sandbox preselected", async ({ page, daemon, open }) => {
  for (const name of ["bash", "bwrap"]) daemon.link(name);
  daemon.configure({ default_mode: undefined });
  await daemon.call("config/reload", {});
  await open();
  await button(page, "New session").first().click();
  await expect(page.getByRole("radio", { name: /^Sandbox \(recommended\)/ })).toBeChecked();
  await inspect(page, "sandbox-first");
  await page.keyboard.press("Enter");
  await expect(choice(page, "Mode")).toHaveValue("sandbox");
  expect(await daemon.call("agent/list", {})).toMatchObject({ defaultMode: "sandbox" });
  await inspect(page, "sandbox-new");

  await page.reload();
  await button(page, "New session").first().click();
  await expect(button(page, "Start session")).toBeVisible();
});
