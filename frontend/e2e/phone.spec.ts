import { button, card, composer, decide, expect, inspect, openSettings, reply, test } from "./fixtures";

test.use({ viewport: { width: 390, height: 800 }, ignoreHTTPSErrors: true });

test("an operator's phone answers the inbox from an invite, until it is revoked", async ({
  page,
  context,
  daemon,
  open,
}) => {
  await daemon.session("Orders index", "run echo > made");
  await daemon.call("hub/listen", { listen: "127.0.0.1:0" });
  await open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: /^Invite/ }).click();
  await page.getByRole("radio", { name: /^Operator/ }).check();
  await page.getByLabel("Device name").fill("ana-phone");
  await inspect(page, "invite-narrow");
  await button(page, "Make a link").click();
  await expect(page.getByRole("img", { name: "The link as a QR code" })).toBeVisible();
  await inspect(page, "qr-narrow");
  const [, link = ""] = (await page.getByText("switchboard connect").innerText()).split("'");
  await page.setViewportSize({ width: 1320, height: 860 });
  await inspect(page, "qr");
  await button(page, "Done").click();

  const phone = await context.newPage();
  await phone.goto(link);
  await expect(phone).toHaveURL(/^https:.*\/#\/inbox$/);
  await phone.getByRole("button", { name: /echo > made/ }).click();
  await decide(card(phone, "Run this command?"), "Approve");
  await expect(phone.getByText("approved by you")).toBeVisible();
  await expect(page.getByText("approved by ana-phone")).toBeVisible();
  await phone.goto(new URL("#/machines", link).href);
  await expect(phone.getByRole("region", { name: "Listening" })).toBeVisible();
  await expect(phone.getByRole("main").getByRole("button")).toHaveText(["", "New session", "Check", "Check", "Models"]);

  await openSettings(page, "Machines");
  await button(page.getByRole("listitem", { name: "ana-phone", exact: true }), "Revoke").click();
  await button(page.getByRole("dialog"), "Revoke").click();
  await expect(page.getByRole("listitem", { name: "ana-phone" })).toHaveCount(0);
  await expect(phone.getByText("it was revoked")).toBeVisible();
  await inspect(phone, "revoked");
});

test("a viewer's phone reads everything and is offered nothing else", async ({ page, daemon }) => {
  await daemon.session("Orders index", "say So far\nparallel 2");
  await page.goto(await daemon.invite({ role: "viewer" }));
  await page.getByRole("list", { name: "Waiting for you" }).getByRole("button").first().click();
  await expect(page.getByText("Waiting for an operator")).toBeVisible();
  await button(page, "Open session").click();
  await expect(reply(page, "So far")).toBeVisible();
  await expect(composer(page)).toHaveCount(0);
  await expect(page.getByRole("button", { name: /Approve|Reject|Stop|Edit|Retry|Fork|label/ })).toHaveCount(0);
  await button(page, "Session actions").click();
  await expect(page.getByRole("menuitem")).toHaveText(["Tree", "Details", "Find in this session", "Export…"]);
  await page.keyboard.press("Escape");
  await inspect(page, "viewer");
  await page.keyboard.press("ControlOrMeta+k");
  await expect(page.getByRole("option")).toHaveText([
    /^Go to the inbox/,
    "Go to rules",
    "Go to history",
    "Go to settings",
    "Go to notifications",
    "Go to agents",
    "Go to models",
    "Go to machines",
    "Go to memory",
    "Go to skills",
    "Go to plugins",
    "Go to profiles",
    "Go to worktrees",
    "Go to schedules",
    "Go to limits",
    "Go to the trash",
    /^Keyboard/,
    /^Next session that needs me/,
    /^Next session/,
    /^Previous session/,
    /^Filter the sessions/,
    "Group the sessions by machine",
    /^Orders index/,
    "Show or hide changes",
    "Show or hide details",
    "Show or hide the tree",
    "Show its decisions",
    /^Find in this session/,
    "Export…",
  ]);
});

test("a link that lets no browser in says why", async ({ page, daemon }) => {
  const link = await daemon.invite({ role: "viewer" });
  await page.goto(link.replace("invite=", "invite=X"));
  await expect(page.getByText("mistyped or cut short")).toBeVisible();
  await page.goto(await daemon.invite({ role: "machine" }));
  await expect(page.getByText("for joining a machine")).toBeVisible();
  await page.goto(link);
  await expect(page.getByRole("heading", { name: "Nothing needs you" })).toBeVisible();
  await page.evaluate(() => localStorage.clear());
  await page.goto(link);
  await expect(page.getByText("used already")).toBeVisible();
});
