import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import { scriptedAgent } from "./daemon";
import { button, expect, inspect, openSettings, send, test } from "./fixtures";
import { repository } from "./repository";

const dock = (page: Page) => page.getByRole("region", { name: "Terminals" });
const vite = `${process.execPath} ${resolve(import.meta.dirname, "../node_modules/vite/bin/vite.js")}`;
const app = (text: string) => `document.body.textContent = "${text}"; import.meta.hot.accept();`;

async function preview(page: Page) {
  const opened = page.context().waitForEvent("page");
  await page.getByRole("button", { name: /^Preview :/ }).click();
  return opened;
}

test("two worktrees on a joined machine are previewed side by side", async ({ page, daemon, server, open }) => {
  test.slow();
  const { git, put } = repository(server);
  put("index.html", '<body><script type="module" src="/app.js"></script></body>');
  put("app.js", app("Cart"));
  git("add", "-A");
  git("commit", "-qm", "Add the app");
  put(".switchboard/worktree.yaml", `run:\n  dev: ${vite} --port $PORT --strictPort\n`);
  await server.join(daemon);
  const first = await server.session("Red", undefined, { worktree: true });
  const second = await server.session("Blue", undefined, { worktree: true });

  await open(first);
  await button(dock(page), "dev").click();
  await expect(dock(page)).toContainText("--strictPort");
  await inspect(page, "script-offer");
  await button(page, "Approve and run").click();
  await expect(dock(page).locator(".xterm-rows")).toContainText("ready in");
  const red = await preview(page);
  await inspect(page, "script-running");
  await page.getByRole("link", { name: "Blue" }).click();
  await expect(page).toHaveURL(new RegExp(second));
  await button(dock(page), "dev").click();
  await button(page, "Run").click();
  const followed = page.context().waitForEvent("page");
  await expect(page.getByRole("button", { name: /^Preview :/ })).toBeVisible();
  const link = dock(page).getByText("http://localhost:");
  await link.hover({ force: true });
  await link.click({ force: true });
  const blue = await followed;
  await expect(blue).toHaveURL(/\w\.localhost:/);
  for (const one of [red, blue]) await expect(one.locator("body")).toHaveText("Cart");

  await red.evaluate(() => {
    document.title = "Not reloaded";
    // biome-ignore lint/suspicious/noDocumentCookie: It is what a previewed page would do.
    document.cookie = "cart=red";
  });
  const { session } = await server.call("session/get", { sessionId: first });
  writeFileSync(join(session.workspace, "app.js"), app("Red cart"));
  await expect(red.locator("body")).toHaveText("Red cart");
  await expect(red).toHaveTitle("Not reloaded");
  await expect(blue.locator("body")).toHaveText("Cart");
  const reach = await blue.evaluate(async (hub) => {
    const answer = await fetch(`${hub}/healthz`).catch(() => undefined);
    return [window.opener, document.referrer, document.cookie, localStorage.length, answer?.status];
  }, new URL(page.url()).origin);
  expect(reach).toEqual([null, "", "", 0, undefined]);

  await button(page, "Stop dev").click();
  await expect(button(page, "Run")).toBeVisible();
  await expect(page.getByRole("button", { name: /^Preview :/ })).toHaveCount(0);
});

test("a server that the agent started has a log, a port and Stop", async ({ page, daemon, open }) => {
  await open(await daemon.session("Cart", undefined, { mode: "yolo" }));
  await expect(dock(page)).toBeHidden();
  await send(page, `run ${scriptedAgent} site 127.0.0.1:0 > site.log 2>&1 &`);
  await expect(button(page, "Processes 1")).toBeVisible();
  await inspect(page, "dock-closed");
  await expect((await preview(page)).locator("body")).toContainText(`served from ${daemon.workspace}`);
  const port = (await page.getByRole("button", { name: /^Preview :/ }).innerText()).replace(/\D/g, "");
  await send(page, `say It is [served](http://localhost:${port}/cart).`);
  const followed = page.context().waitForEvent("page");
  await page.getByRole("link", { name: "served", exact: true }).click();
  await expect(await followed).toHaveURL(/\w\.localhost:\d+\/cart$/);
  await button(page, "Processes 1").click();
  await button(page, "Log").click();
  await expect(dock(page).getByRole("log")).toContainText("listening on 127.0.0.1");
  await inspect(page, "processes");
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "processes-narrow");
  await page.reload();
  await button(dock(page), "Stop").click();
  await expect(dock(page)).toContainText("Nothing is running");
  await button(page, "Hide the terminals").click();
  await expect(dock(page)).toBeHidden();
});

test("New session offers a worktree.yaml, whose commands fail and tear down in sight", async ({
  page,
  daemon,
  open,
}) => {
  const { put } = repository(daemon);
  put("package.json", '{"scripts": {"dev": "vite"}}');
  put(".gitignore", ".env\n");
  put(".env", "KEY=1\n");
  await open();
  await page.keyboard.press("n");
  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await page.getByRole("checkbox", { name: "In its own worktree" }).check();
  const file = page.getByLabel("worktree.yaml");
  await expect(file).toHaveValue("copy:\n  - .env\nrun:\n  dev: npm run dev -- --port $PORT\n");
  await inspect(page, "worktree-offer");
  await file.fill(`${await file.inputValue()}teardown: echo down > ~/torn\n`);
  await button(page, "Write the file").click();
  await expect(page.getByRole("dialog").getByRole("definition")).toHaveText([".env", /npm run dev/, /echo down/]);
  await inspect(page, "worktree-steps");
  await button(page, "Start session").click();

  await button(dock(page), "dev").click();
  await button(page, "Approve and run").click();
  await expect(dock(page).locator(".xterm-rows")).toContainText(/npm: command not found.*dev has ended/);
  await expect(button(page, "Run again")).toBeVisible();
  await inspect(page, "script-failed");

  await openSettings(page, "Machines");
  await page.getByRole("link", { name: "Worktrees" }).click();
  await button(page, "Remove…").click();
  await expect(page.getByRole("dialog")).toContainText("echo down > ~/torn");
  await inspect(page, "worktree-teardown");
  await button(page, "Remove").click();
  await expect(page.getByRole("dialog")).toBeHidden();
  expect(readFileSync(join(daemon.home, "torn"), "utf8")).toBe("down\n");
});
