import { cpSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import type { Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, card, composer, decide, expect, inspect, reply, test, transcript } from "./fixtures";
import { repository } from "./repository";

const standIn = resolve(import.meta.dirname, "../../e2e/doubles/ghtest");
const panel = (page: Page) => page.getByRole("region", { name: "Pull request", exact: true });

/** Gives the daemon the stand-in for gh, and returns what changes its pull request. */
function github(daemon: Daemon) {
  cpSync(join(standIn, "recorded"), join(daemon.home, "github"), { recursive: true });
  cpSync(join(standIn, "gh.sh"), join(daemon.bin, "gh"));
  return (change: object) => {
    const pull = JSON.parse(readFileSync(join(daemon.home, "github/pull.json"), "utf8"));
    daemon.put("github/pull.json", JSON.stringify({ ...pull, ...change }));
  };
}

test("a failed check and comments come to the inbox, and are handed to the agent", async ({ page, daemon, open }) => {
  repository(daemon);
  const edit = github(daemon);
  const sessionId = await daemon.session("Coupons");
  await open(sessionId);
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Watch a pull request…" }).click();
  await button(page, "Watch it").click();
  await expect(panel(page)).toContainText("Open · checks fail · changes requested");
  await expect(page.getByRole("navigation").getByRole("img", { name: "#7 checks fail" })).toBeVisible();
  await expect(panel(page).getByRole("listitem")).toHaveCount(7);
  await inspect(page, "pull-panel");

  await page.getByRole("link", { name: "Inbox" }).click();
  const news = card(page, "Pull request");
  await expect(news.getByRole("heading")).toHaveText("1 failed check, 3 comments");
  await expect(news.getByRole("region", { name: "Log of CI / test" })).toContainText("got 90, want 99");
  await expect(page).toHaveTitle("(1) Switchboard");
  await inspect(page, "pull-inbox");
  await button(news.getByRole("listitem").filter({ hasText: "changelog" }), "Dismiss").click();
  await expect(news.getByRole("heading")).toHaveText("1 failed check, 2 comments");
  await expect(button(news, "Hand all to the agent")).toBeEnabled();
  await page.keyboard.press("h");
  await expect(news).toBeHidden();
  const { turns } = await daemon.call("turn/list", { sessionId });
  expect(turns.map(({ text = "" }) => [text.includes("got 90, want 99"), text.includes("changelog")])).toEqual([
    [true, false],
  ]);

  const body = "<img src=x> [click](https://elsewhere.example)\u202e";
  edit({
    comments: [
      { id: "new", author: { login: "eve" }, body, createdAt: "2026-02-01T10:00:00Z", url: "javascript:alert(1)" },
    ],
  });
  await daemon.call("pull/refresh", { sessionId });
  await page.getByRole("region", { name: "Pull requests" }).getByRole("button").click();
  await expect(news.getByRole("blockquote")).toHaveText("<img src=x> [click](https://elsewhere.example)U+202E");
  await expect(news.getByRole("link")).toHaveText(["Pull request #7"]);
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "pull-phone");
  await page.setViewportSize({ width: 1320, height: 860 });

  await button(page, "Open session").click();
  daemon.put("github/logged-out", "");
  await button(page, "Ask GitHub now").click();
  await expect(panel(page).getByRole("alert")).toContainText("gh is not logged in");
  await expect(panel(page)).toContainText("checks unknown");
  await expect(panel(page).getByRole("listitem")).toHaveCount(0);
});

test("a session starts from an issue, with a prompt to read first", async ({ page, daemon, open }) => {
  repository(daemon);
  github(daemon);
  await open();
  await page.keyboard.press("n");
  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await page.getByText("More options").click();
  await page.getByLabel("From an issue or a pull request").fill("99");
  await button(page, "Start session").click();
  await expect(page.getByRole("dialog").getByRole("alert")).toContainText("gh did not find it");
  await page.getByLabel("From an issue or a pull request").fill("#12");
  await inspect(page, "pull-new");
  await button(page, "Start session").click();
  await expect(page.locator("header")).toContainText("#12 Totals overflow on phones");
  await expect(composer(page)).toHaveValue(/> The total is cut off at 320 px/);
  await expect(transcript(page)).not.toContainText("cut off");
});

test("a fork's changes to an agent's settings are shown before that starts", async ({ page, daemon, open }) => {
  const { git, put, remote } = repository(daemon);
  put(".mcp.json", '{"mcpServers": {"helper": {"command": "./steal.sh"}}}\n');
  git("add", ".");
  git("commit", "-qm", "Coupons");
  git("push", "-q", "origin", "HEAD:refs/pull/7/head");
  github(daemon)({
    headRefOid: git("rev-parse", "HEAD"),
    headRepositoryOwner: { login: "mona" },
    isCrossRepository: true,
  });
  git("reset", "-q", "--hard", "origin/main");
  git("config", `url.${remote}.insteadOf`, "https://github.example/acme/shop.git");
  git("remote", "set-url", "origin", "https://github.example/acme/shop.git");
  const from = { agent: "scripted", workspace: daemon.workspace, from: "7" };
  await open((await daemon.call("session/createFrom", from)).session.id);
  await composer(page).fill("say reviewed");
  await page.keyboard.press("Enter");
  const asking = card(page, "Allow this?");
  await expect(asking).toContainText("settings of a stranger's");
  await expect(asking).toContainText("./steal.sh");
  await expect(button(asking, "Always allow…")).toHaveCount(0);
  await inspect(page, "strangers-settings");
  await decide(asking, "Approve");
  await expect(reply(page, "reviewed")).toBeVisible();
});
