import { resolve } from "node:path";
import type { Page } from "@playwright/test";
import type { SavedHub } from "../src/native";
import type { Daemon } from "./daemon";
import {
  button,
  card,
  decide,
  expect,
  give,
  groupByMachine,
  inspect,
  openSettings,
  png,
  reply,
  send,
  test,
} from "./fixtures";

/** Opens the page at the window's origin, with bindings that lead straight to two daemons. */
async function openWindow(page: Page, local: Daemon, remote: Daemon) {
  const go = { saved: [] as SavedHub[], count: 0 };
  const hub = { name: remote.name, id: remote.name, address: "buildbox.example:7433" };
  const bindings = {
    Hub: () => local.endpoint(),
    RemoteHubs: () => go.saved,
    RemoteHub: () => remote.endpoint(),
    async ConnectHub(link: string, { join }: { join: boolean }) {
      if (join) await local.call("link/join", { link });
      Object.assign(go, { saved: [hub] });
      return hub;
    },
    ShowCount: (count: number) => Object.assign(go, { count }),
    RemoveHub: () => Object.assign(go, { saved: [] }),
  };
  for (const [name, binding] of Object.entries(bindings)) await page.exposeFunction(name, binding);
  await page.addInitScript("window.go = { desktop: { Native: window } }");
  await page.context().grantPermissions(["local-network-access"]);
  await page.route("http://wails.localhost/**", (route) => {
    const file = new URL(route.request().url()).pathname.slice(1) || "index.html";
    return route.fulfill({ path: resolve(import.meta.dirname, "../dist", file) });
  });
  await page.goto("http://wails.localhost/");
  return go;
}

/** Resolves when the page asks about a session on a socket that it opens from now on. */
function askedOnNewSocket(page: Page, sessionId: string) {
  return new Promise<void>((resolve) => {
    page.on("websocket", (socket) => {
      socket.on("framesent", ({ payload }) => payload.includes(sessionId) && resolve());
    });
  });
}

test("two hubs are one inbox with each session once, and either works without the other", async ({
  page,
  daemon,
  server,
}) => {
  const checkout = await daemon.session("Checkout", "run echo > here");
  await server.session("Orders index", "run echo > there");
  const go = await openWindow(page, daemon, server);
  await openSettings(page, "Machines");
  await button(page, "Connect to a hub").click();
  await page.getByLabel("Invite link").fill(await server.invite({ role: "admin", join: true }));
  await page.getByRole("checkbox", { name: /^Also join/ }).check();
  await inspect(page, "connect");
  await button(page, "Connect").click();
  await expect(page.getByRole("region", { name: "Machines of buildbox" })).toContainText(/laptop.*1 session/);
  await inspect(page, "hubs");

  const sidebar = page.getByRole("navigation", { name: "Sessions" });
  await groupByMachine(page);
  await expect(sidebar.getByRole("region")).toHaveText([
    /Checkout.*Orders index/,
    "laptopthis machine",
    "buildboxonline",
  ]);
  await page.getByRole("link", { name: "Inbox 2" }).click();
  const items = page.getByRole("list", { name: "Waiting for you" }).getByRole("button");
  await expect(items).toHaveText([/Checkout · laptop/, /Orders index · buildbox/]);
  await expect.poll(() => go.count).toBe(2);

  await daemon.stop("SIGKILL");
  await page.reload();
  await expect(page.getByText("The daemon is not running")).toBeVisible();
  await expect(items).toHaveText([/Orders index/, /offline/]);
  await items.first().click();
  await inspect(page, "hub-down");
  await decide(card(page, "Run this command?").filter({ hasText: "> there" }), "Approve");
  await expect.poll(() => server.has("there")).toBe(true);
  await sidebar.getByRole("link", { name: /^Orders index/ }).click();
  await give(page, "paste", "pasted.png", await png(page, 40, 30));
  await expect(button(page, "Remove pasted.png")).toBeVisible();
  await send(page, "look");
  await expect(reply(page, "image image/png 40x30")).toBeVisible();

  // These go to buildbox, and have to follow the session back to its own hub.
  await sidebar.getByRole("link", { name: /^Checkout/ }).click();
  await expect(card(page, "Run this command?")).toContainText("laptop is offline");
  await give(page, "paste", "early.png", await png(page, 50, 20));
  await expect(button(page, "Remove early.png")).toBeVisible();
  await give(page, "paste", "early.log", btoa("a line"), "text/plain");
  await expect(button(page, "Remove early.log")).toBeVisible();
  const followed = askedOnNewSocket(page, checkout);
  await daemon.start();
  await followed;
  await expect(page.getByText("Reconnecting")).toBeHidden();
  await send(page, "look");
  await expect(reply(page, "image image/png 50x20")).toBeVisible();
  await expect(reply(page, "early.log (6 bytes)")).toBeVisible();

  await server.stop();
  await expect(page.getByText("Reconnecting to buildbox…")).toBeVisible();
  await expect(sidebar.getByRole("region", { name: "buildbox" })).toContainText("unreachable");
  await send(page, "alone");
  await expect(reply(page, "You said: alone")).toBeVisible();

  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Remove the hub buildbox" }).click();
  await button(page.getByRole("dialog"), "Remove").click();
  await expect(sidebar.getByRole("region", { name: "buildbox" })).toHaveCount(0);
  await expect(page.getByText("Reconnecting")).toHaveCount(0);
});
