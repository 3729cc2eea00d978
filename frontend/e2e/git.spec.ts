import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import {
  button,
  card,
  choice,
  composer,
  decide,
  expect,
  inspect,
  openSettings,
  reply,
  send,
  test,
  transcript,
} from "./fixtures";
import { css, repository } from "./repository";

test.use({ ignoreHTTPSErrors: true });

const dialog = (page: Page) => page.getByRole("dialog");
const panel = (page: Page) => page.getByRole("region", { name: "Changes" });
const files = (page: Page) => panel(page).getByRole("option");
const write = (path: string, text: string) => `write ${path} ${text.replaceAll("\n", "\\n")}`;

test("work in a worktree is reviewed, committed, pushed and merged", async ({ page, daemon, open }) => {
  test.slow();
  const { git, put, remote } = repository(daemon);
  put("../.bin/gh", "#!/bin/sh\necho https://github.example/shop/pull/7\n", 0o755);
  await open();
  await page.keyboard.press("n");
  await page.getByLabel("Folder", { exact: true }).fill("~/shop");
  await page.getByRole("checkbox", { name: "In its own worktree" }).check();
  await choice(page, "Mode").selectOption("Yolo");
  await page.getByText("More options").click();
  await page.getByLabel("Name").fill("Fix overflow");
  await inspect(page, "new-worktree");
  await button(page, "Start session").click();
  await expect(page.locator("header")).toContainText(/~\/shop\s*switchboard\/fix-overflow/);
  await button(page, "Changes").click();
  await expect(panel(page)).toContainText("No turn yet");

  await send(
    page,
    `${write("src/cart.css", css("flex: 1 1 auto;"))}\nrun mv notes.md README.md; printf '\\0' > logo.png`,
  );
  await expect(files(page)).toHaveText([/README.md from notes.md/, /logo.png binary/, /cart.css src\+1−1/]);
  await panel(page).getByRole("listbox").press("End");
  await button(page, "Comment on line 1").press("ArrowDown");
  await page.keyboard.press("ArrowDown");
  await page.keyboard.press("Enter");
  await page.keyboard.type("Also set min-width: 0");
  await page.keyboard.press("Enter");
  await expect(button(page, "Comment on line 2")).toBeFocused();
  await inspect(page, "changes");
  await page.reload();
  await button(page, "Changes").click();
  await button(page, "Expand the panel").click();
  await files(page).last().click();
  await button(page, "1 comment").click();
  await expect(page.getByLabel("Your comment on line 2")).toHaveValue("Also set min-width: 0");
  await inspect(page, "changes-expanded");
  await button(page, "Send to scripted").click();
  await expect(page.getByRole("article", { name: "Your message" }).last()).toContainText(
    /src\/cart.css:2.*flex: 1 1 auto;.*min-width/s,
  );
  await button(page, "Whole session").click();
  await page.getByRole("menuitemradio", { name: "Turn 2" }).click();
  await expect(panel(page)).toContainText("This turn changed no file");

  put(".git/hooks/pre-commit", "#!/bin/sh\necho 'lint:\n<b>cart.css</b> is untidy'\nexit 1\n", 0o755);
  await button(page, "Commit…").click();
  await expect(page.getByLabel("Commit message")).toHaveValue(/flex: 1 1 auto/);
  await page.getByLabel("Commit message").fill("Let the total flex");
  await button(dialog(page), "Commit").click();
  await expect(dialog(page).getByRole("alert")).toContainText("<b>cart.css</b> is untidy");
  await inspect(page, "commit");
  await page.evaluate(() => location.assign("#/inbox"));
  await expect(dialog(page)).toBeHidden();
  await page.goBack();
  put(".git/hooks/pre-commit", "#!/bin/sh\n");
  await button(page, "Commit…").click();
  await expect(dialog(page)).toContainText("Commits 3 files");
  await page.getByLabel("Commit message").press("ControlOrMeta+Enter");
  await button(page, "Push").click();
  await expect(panel(page)).toContainText("Nothing to commit · all pushed");
  expect(git("-C", remote, "log", "--format=%s", "--branches=switchboard/*", "^main")).toBe("Let the total flex");
  await button(page, "Pull request…").click();
  await button(dialog(page), "Open it").click();
  await expect(panel(page).getByRole("link", { name: "Pull request #7" })).toHaveAttribute("href", /^https:.*pull\/7$/);

  put("src/cart.css", css("width: 50%;"));
  git("commit", "-qam", "Halve the total");
  await button(page, "Merge…").click();
  await button(dialog(page), "Merge").click();
  await expect(dialog(page)).toContainText(/conflict in 1 file:src\/cart.css/);
  await inspect(page, "conflicts");
  await button(page, "Hand to the agent").click();
  await expect(page.getByRole("article", { name: "Your message" }).last()).toContainText("Your branch conflicts");
  git("reset", "-q", "--hard", "HEAD~");
  await button(page, "Merge…").click();
  await button(dialog(page), "Merge").click();
  await expect(page.getByText("Merged into main.")).toBeVisible();
  await expect(dialog(page)).toBeHidden();
  expect(git("log", "-1", "--format=%s")).toBe("Let the total flex");

  await page.keyboard.press("Escape");
  await page.keyboard.press("n");
  await expect(choice(page, "Project").locator(":checked")).toHaveText("shop");
  await expect(page.getByRole("checkbox", { name: "In its own worktree" })).toBeChecked();
});

test("a thousand files stay quick, and a viewer's phone only reads them", async ({ page, daemon }) => {
  repository(daemon);
  await daemon.converse(await daemon.session("Neighbour", undefined, { mode: "yolo" }), "write f999.txt theirs");
  const sessionId = await daemon.session("Generate", undefined, { mode: "yolo" });
  await daemon.converse(
    sessionId,
    "run i=0; while [ $i -lt 999 ]; do echo $i > f$i.txt; i=$((i+1)); done\nwrite f999.txt last",
  );
  await page.setViewportSize({ width: 390, height: 800 });
  await page.goto(await daemon.invite({ role: "viewer" }));
  await expect(page.locator("header")).toBeVisible();
  await page.goto(new URL(`#/session/${sessionId}`, page.url()).href);
  await button(page, "Changes").click();
  await expect(panel(page)).toContainText(/shared with “Neighbour”.*1,000 files/);
  expect(await files(page).count()).toBeLessThan(60);
  await panel(page).getByRole("listbox").press("End");
  await expect(page.getByRole("region", { name: "Diff" })).toContainText(/Also edited by “Neighbour”.*theirs.*last/);
  await expect(files(page).last()).toBeInViewport();
  await expect(page.getByRole("button", { name: /Comment|Commit|Push|editor/ })).toHaveCount(0);
  await inspect(page, "changes-narrow");
  await daemon.stop();
  await expect(panel(page)).toContainText("laptop cannot be reached");
});

test("going back takes the files along, which can be undone, and so does a fork", async ({ page, daemon, open }) => {
  const { put, read } = repository(daemon);
  const sessionId = await daemon.session("Cart layout", undefined, { mode: "yolo" });
  put("build.log", "mine");
  await daemon.converse(
    sessionId,
    "write notes.md first",
    "write notes.md second\nwrite extra.md new\nrun echo > .gitignore",
  );
  const neighbour = await daemon.session("Neighbour");
  await open(sessionId);
  await button(page, "Retry").last().click();
  await expect(dialog(page)).toContainText("Files are not rolled back. This checkout is shared with “Neighbour”");
  await page.keyboard.press("Escape");
  await daemon.call("session/close", { sessionId: neighbour });

  await button(page, "Edit and resend").last().click();
  await page.getByLabel("Edited message").fill("hello");
  await expect(dialog(page).getByRole("listitem")).toContainText(["extra.md", "notes.md"]);
  await page.getByRole("checkbox", { name: "Put the files back too" }).check();
  await inspect(page, "rewind");
  await button(page, "Resend").click();
  await expect(reply(page, "You said: hello")).toBeVisible();
  expect([read("notes.md"), daemon.has("extra.md"), read("build.log")]).toEqual(["first", false, "mine"]);

  await button(page, "Changes").click();
  await button(page, "Undo the rewind…").click();
  await expect(
    dialog(page).getByRole("listitem").filter({ hasText: "extra.md" }).getByRole("img"),
  ).toHaveAccessibleName("added");
  await inspect(page, "undo");
  await button(page, "Undo the rewind").click();
  await expect(files(page)).toContainText(["extra.md"]);
  expect([read("notes.md"), read("extra.md")]).toEqual(["second", "new"]);

  await button(page, "Fork from here").last().click();
  await page.getByRole("checkbox", { name: "Into a new worktree" }).check();
  await inspect(page, "fork-worktree");
  await button(dialog(page), "Fork").click();
  await expect(page.getByRole("heading", { name: "Cart layout (fork)" })).toBeVisible();
  const { worktrees } = await daemon.call("worktree/list", {});
  expect(readFileSync(join(worktrees[0]?.path ?? "", "notes.md"), "utf8")).toBe("first");
});

test("the changes follow what is done through another session of their worktree", async ({ page, daemon, open }) => {
  repository(daemon);
  const sessionId = await daemon.session("First", undefined, { worktree: true, mode: "yolo" });
  await daemon.converse(sessionId, "write idea.md maybe");
  const { session: clone } = await daemon.call("session/clone", { sessionId });
  await open(clone.id);
  await button(page, "Changes").click();
  const finish = page.getByRole("region", { name: "Finish" });
  await expect(finish).toContainText("1 file to commit");
  await daemon.call("git/commit", { sessionId, message: "Idea" });
  await expect(finish).toContainText("Nothing to commit");
});

test("finished worktrees are removed together, and one that is in use again stays", async ({ page, daemon, open }) => {
  repository(daemon);
  for (const name of ["Done", "Also done", "Reopened", "In use"]) {
    const sessionId = await daemon.session(name, undefined, { worktree: true });
    if (name !== "In use") await daemon.call("session/update", { sessionId, archived: true });
  }
  await open();
  await openSettings(page, "Machines");
  await page.getByRole("link", { name: "Worktrees" }).click();
  await button(page, "Remove 3 finished…").click();
  await inspect(page, "worktrees-prune");
  const { worktrees } = await daemon.call("worktree/list", {});
  await daemon.call("session/update", { sessionId: worktrees[2]?.sessionIds[0] ?? "", archived: false });
  await button(dialog(page), "Remove").click();
  await expect(dialog(page)).toContainText(/switchboard.reopened-\w+ was not removed/);
  await button(dialog(page), "Cancel").click();
  await expect(page.getByRole("listitem", { name: "switchboard/" })).toHaveText([/in-use/, /reopened/]);
});

test("a worktree is set up once approved, and its work is lost only after a yes", async ({ page, daemon, open }) => {
  repository(daemon).put(".switchboard/worktree.yaml", "setup: echo installed\n");
  const sessionId = await daemon.session("Spike", "write idea.md maybe\nrun echo > out.log", {
    worktree: true,
    mode: "yolo",
  });
  await open(sessionId);
  const asked = card(page, "Run this command?");
  await expect(asked).toContainText("It sets the worktree up");
  await expect(asked.getByRole("button", { name: "Always allow" })).toHaveCount(0);
  await decide(asked, "Approve");
  await daemon.converse(sessionId);
  await daemon.converse(await daemon.session("Tidy", undefined, { worktree: true }));
  const [spike] = (await daemon.call("worktree/list", {})).worktrees;

  await openSettings(page, "Machines");
  await page.getByRole("link", { name: "Worktrees" }).click();
  const items = page.getByRole("listitem", { name: "switchboard/" });
  await expect(items).toHaveText([/merged or pushed.*Tidy/, /~\/shop · from main.*bytes1 file not committed.*Spike/]);
  await inspect(page, "worktrees");
  await button(items.last(), "Remove…").click();
  await expect(dialog(page).getByRole("listitem")).toHaveText([/Uncommitted changes in 1 file/, /out.log/]);
  await expect(button(page, "Remove")).toBeDisabled();
  await dialog(page).getByRole("checkbox").check();
  await inspect(page, "worktree-remove");
  await button(page, "Remove").click();
  await expect(items).toHaveCount(1);
  expect(existsSync(spike?.path ?? "")).toBe(false);
  await button(page, "Remove…").click();
  await button(page, "Remove").click();
  await expect(page.getByText("There is none yet")).toBeVisible();

  await open(sessionId);
  await expect(page.getByText("This session is closed.")).toContainText("its worktree was removed");
  await inspect(page, "worktree-gone");
  await send(page, "say hello");
  await expect(page.getByText("This session is closed.")).toBeHidden();
  await button(page, "Clone…").click();
  await expect(page.getByRole("dialog", { name: "Clone session" })).toBeVisible();
  await expect(page.getByText("Continue the turn")).toBeHidden();
  await dialog(page).getByRole("checkbox", { name: "With the files" }).check();
  await inspect(page, "worktree-gone-clone");
  await button(dialog(page), "Clone").click();
  await expect(dialog(page)).toBeHidden();
  const { worktrees } = await daemon.call("worktree/list", {});
  expect(worktrees).toHaveLength(1);
  expect(readFileSync(join(worktrees[0].path, "idea.md"), "utf8")).toBe("maybe");
});

test("a message that begins with ! runs as a command, unless it is meant as a prompt", async ({
  page,
  daemon,
  open,
}) => {
  repository(daemon);
  await open(await daemon.session("Shell", undefined, { workspace: daemon.home }));
  await send(page, "!echo sta''rted; sleep 100");
  await expect(transcript(page).locator("pre")).toHaveText("started");
  await composer(page).fill("!echo > queued");
  await expect(composer(page)).toHaveAccessibleDescription("Runs as a shell command on laptop.");
  await inspect(page, "shell");
  await button(page, "Stop").click();
  await expect(transcript(page).getByText("Stopped", { exact: true })).toBeVisible();
  await expect(page.getByRole("button", { name: /Retry|Edit and resend/ })).toHaveCount(0);

  await button(page, "Send as a prompt instead").click();
  await page.keyboard.press("Enter");
  await expect(reply(page, "You said: !echo > queued")).toBeVisible();
  await button(page, "Retry").click();
  await expect(transcript(page)).toContainText("Branch 2 of 2");
  await send(page, "![cart](cart.png)");
  await expect(page.getByRole("article", { name: "Your message" })).toHaveText(["!echo > queued", "![cart](cart.png)"]);
  expect(existsSync(join(daemon.home, "queued"))).toBe(false);

  await button(page, "Changes").click();
  await expect(panel(page)).toContainText(/Nothing was recorded.*whole home folder/);
  await page.keyboard.press("Control+k");
  await page.getByRole("option", { name: "Commit…" }).click();
  await expect(dialog(page).getByRole("alert")).toContainText("repository");
});

test("a failed push's error goes once the branch has been pushed another way", async ({ page, daemon, open }) => {
  const { git, put } = repository(daemon);
  git("commit", "-qm", "Second", "--allow-empty");
  put(".git/hooks/pre-push", "#!/bin/sh\necho not today\nexit 1\n", 0o755);
  await open(await daemon.session("Pusher"));
  await button(page, "Changes").click();
  const finish = page.getByRole("region", { name: "Finish" });
  await button(finish, "Push").click();
  await expect(finish.getByRole("alert")).toContainText("Nothing was pushed");
  git("push", "-q", "--no-verify");
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(finish).toContainText("all pushed");
  await expect(finish.getByRole("alert")).toBeHidden();
});
