import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import type { Page } from "@playwright/test";
import { button, card, expect, inspect, test } from "./fixtures";

declare global {
  interface Window {
    desk: { focused: boolean; asked: number; shown: Notification[] };
  }
}

/** A headless browser always has the focus and shows no notifications, so both are stood in for. */
const fakeDesk = (page: Page) =>
  page.addInitScript(() => {
    window.desk = { focused: true, asked: 0, shown: [] };
    document.hasFocus = () => window.desk.focused;
    function Fake(this: Notification, title: string, options: NotificationOptions) {
      window.desk.shown.push(Object.assign(this, options, { title, close() {} }));
    }
    const requestPermission = async () => {
      window.desk.asked++;
      Object.assign(Fake, { permission: "granted" });
    };
    Object.assign(window, { Notification: Object.assign(Fake, { permission: "default", requestPermission }) });
  });

const focus = (page: Page, focused: boolean) =>
  page.evaluate((focused) => {
    window.desk.focused = focused;
    dispatchEvent(new Event(focused ? "focus" : "blur"));
  }, focused);

test("ended turns wait to be reviewed, continued or resumed", async ({ page, daemon, open }) => {
  await fakeDesk(page);
  for (const name of ["Cut one", "Cut two"]) await daemon.session(name, "say Halfway\nwait");
  await open();
  await expect
    .poll(async () => (await daemon.call("session/search", { query: "Halfway" })).hits.length)
    .toBeGreaterThan(1);
  await daemon.stop();
  await daemon.start();
  await daemon.session("Broken", "fail The disk is full");
  await daemon.session("Docs", "say ## Done\\nI rewrote the **install** page.");
  for (const name of ["Held one", "Held two"]) await daemon.session(name, "limit");
  await open();
  const rows = page.getByRole("region", { name: "To review" }).getByRole("listitem");
  const hold = page.getByRole("region", { name: "scripted on laptop has reached its usage limit" });
  await expect(hold).toContainText(/resets 3pm \(UTC\).*Held two.*Held one/);
  await expect(rows).toHaveCount(4);
  await rows.filter({ hasText: "Docs" }).click();
  await expect(card(page, "Finished")).toContainText("I rewrote the install page.");
  await inspect(page, "reviews");
  await page.setViewportSize({ width: 390, height: 800 });
  await button(page, "Back to the list").click();
  await inspect(page, "reviews-narrow");
  await page.setViewportSize({ width: 1320, height: 860 });
  await page.keyboard.press("e");
  await expect(rows).toHaveCount(3);

  const broken = page.getByRole("navigation").getByRole("link", { name: /^Broken/ });
  await focus(page, false);
  await broken.click();
  await expect(page.getByRole("heading", { name: "Broken" })).toBeVisible();
  await expect(broken.getByRole("img", { name: "unread" })).toBeVisible();
  await focus(page, true);
  await expect(broken.getByRole("img", { name: "unread" })).toBeHidden();
  await button(page, "Continue the turn").click();
  await expect(page.getByRole("article", { name: "Your message" })).toHaveCount(2);
  await expect(button(page, "Continue the turn")).toBeEnabled();
  await expect(broken.getByRole("img", { name: "unread" })).toBeHidden();

  await page.getByRole("link", { name: "Inbox" }).click();
  await button(page, "Continue 2 interrupted turns").click();
  await expect(page.getByText("Continued 2 turns.")).toBeVisible();
  await expect(rows.filter({ hasText: "Finished" })).toHaveCount(2);
  await button(page, "Mark all read").click();
  await expect(rows).toHaveCount(0);
  expect((await daemon.call("review/list", {})).reviews.map(({ status }) => status)).toEqual(["failed", "failed"]);
  await button(hold, "Resume all").click();
  await expect(page.getByText("Resumed 2 sessions.")).toBeVisible();
});

test("notifications tell of what is new and out of sight, grouped, and lead to its card", async ({
  page,
  daemon,
  open,
}) => {
  const shown = () => page.evaluate(() => window.desk.shown.map(({ title, body }) => `${title}\n${body}`));
  await fakeDesk(page);
  await page.clock.install();
  await daemon.session("Old", "run echo old");
  await expect.poll(async () => (await daemon.call("hub/status", {})).waiting).toBe(1);
  await open();
  await page.getByRole("link", { name: "Notifications" }).click();
  const wanted = page.getByRole("checkbox", { name: /^Show notifications/ });
  await expect(wanted).not.toBeChecked();
  expect(await page.evaluate(() => window.desk.asked)).toBe(0);
  await wanted.click();
  await expect(wanted).toBeChecked();

  await page.getByRole("link", { name: "Inbox" }).click();
  await daemon.session("Seen", "run echo seen");
  await expect(page).toHaveTitle("(2) Switchboard");
  await focus(page, false);
  await daemon.session("Orders", "run echo orders");
  await expect.poll(shown).toEqual(["Orders needs you\nCommand: echo orders"]);
  await page.evaluate(() => window.desk.shown[0]?.onclick?.(new Event("click")));
  await expect(card(page, "Run this command?")).toContainText("echo orders");

  await daemon.session("Burst", "parallel 3");
  await daemon.session("Docs", "say Done");
  await expect(page).toHaveTitle("(6) Switchboard");
  await expect(page.getByRole("img", { name: "unread" })).toBeVisible();
  await page.clock.fastForward(8000);
  expect((await shown()).slice(1)).toEqual([expect.stringMatching(/^3 waiting for you, 1 update\n.*and 1 more$/s)]);

  await page.getByRole("link", { name: "Notifications" }).click();
  await wanted.uncheck();
  await daemon.session("Unheard", "run echo unheard");
  await expect(page).toHaveTitle("(7) Switchboard");
  await page.clock.fastForward(8000);
  expect(await shown()).toHaveLength(2);
});

test("a silent session is flagged, but not one that only streams", async ({ page, daemon, open }) => {
  const silent = await daemon.session("Stuck", "wait");
  await daemon.session("Talkative", "wait");
  // Both seem to have stopped long ago, and only one of them still does when it is asked about.
  await page.routeWebSocket(/\/ws\b/, (socket) => {
    socket.connectToServer().onMessage((message) => {
      const text = String(message);
      const fresh = JSON.parse(text).result?.session;
      const past = `"updatedAt":"${new Date(Date.now() - 430_000).toISOString()}"`;
      socket.send(fresh && fresh.id !== silent ? text : text.replace(/"updatedAt":"[^"]*"/g, past));
    });
  });
  await page.clock.install();
  await open();
  await expect(async () => {
    await page.clock.fastForward(20_000);
    await expect(page.getByText(/has been silent for/)).toHaveText([/^Stuck has been/], { timeout: 1000 });
  }).toPass();
  await expect(page.getByRole("link", { name: /silent/ })).toHaveText([/^Stuck/]);
  await inspect(page, "silent");
  await daemon.call("turn/cancel", { sessionId: silent });
  await expect(page.getByText(/has been silent for/)).toBeHidden();
});

test("a webhook is set up, tested and removed", async ({ page, open }) => {
  const paths: unknown[] = [];
  const listener = createServer((request, response) => {
    response.writeHead(paths.push(request.url) > 1 ? 403 : 200).end();
  });
  await once(listener.listen(0, "127.0.0.1").unref(), "listening");
  const host = `127.0.0.1:${(listener.address() as AddressInfo).port}`;
  await open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Go to notifications" }).click();
  const row = page.getByRole("listitem", { name: "laptop" });
  await button(row, "Set up").click();
  await page.getByRole("textbox", { name: "Address" }).fill(`http://${host}/secret`);
  await inspect(page, "webhook");
  await button(page, "Save").click();
  await expect(row).toContainText(`Posts to ${host} · ntfy · after 30s`);
  await button(row, "Send a test").click();
  await expect(page.getByText("laptop sent a message")).toBeVisible();
  await button(row, "Send a test").click();
  await expect(row.getByRole("alert")).toContainText("403");
  expect(paths).toEqual(["/secret", "/secret"]);
  await inspect(page, "notifications");
  await button(row, "Change").click();
  await page.getByRole("textbox", { name: "Address" }).fill(`http://${host}/corrected`);
  await button(page, "Save").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  await expect(row.getByRole("alert")).toBeHidden();
  await button(row, "Remove").click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(row).toContainText("No webhook");
  listener.close();
});
