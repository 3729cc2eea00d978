import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, expect, inspect, png, test, transcript } from "./fixtures";
import { repository } from "./repository";

const dialog = (page: Page) => page.getByRole("dialog");
const files = (page: Page) => page.getByRole("region", { name: "Changes" }).getByRole("option");
const diff = (page: Page) => page.getByRole("region", { name: "Diff" });
const write = (path: string, text: string) => `write ${path} ${text.replaceAll("\n", "\\n")}`;
const prices = Array.from({ length: 60 }, (_, at) => `export const price${at + 1} = total("item", ${at + 1});\n`).join(
  "",
);

test("a diff is read, marked and partly discarded, and a path opens its file", async ({ page, daemon, open }) => {
  const { git, put, read } = repository(daemon);
  const picture = async (name: string, width: number) =>
    writeFileSync(join(daemon.workspace, name), Buffer.from(await png(page, width, 80), "base64"));
  put("src/prices.ts", prices);
  await picture("logo.png", 120);
  await picture("../wider.png", 200);
  git("add", ".");
  git("commit", "-qm", "Prices");
  const sessionId = await daemon.session("Prices", undefined, { mode: "yolo" });
  const edited = prices.replace('total("item", 10)', 'rounded("item", 10)').replace("price50 =", "lastPrice =");
  await daemon.converse(
    sessionId,
    `${write("src/prices.ts", edited)}\nrun mv ../wider.png logo.png\nsay See \`src/prices.ts:50\`.`,
  );
  await open(sessionId);
  await button(page, "Changes").click();
  await files(page).first().click();
  await expect(diff(page).getByRole("figure")).toHaveText([/Before · 120 × 80/, /After · 200 × 80/]);
  await inspect(page, "review-images");

  await page.keyboard.press("j");
  await expect(diff(page).locator("[data-changed]")).toHaveText(["total", "rounded", "price50", "lastPrice"]);
  await expect(diff(page).getByText("export", { exact: true }).first()).toHaveAttribute("style", /keyword/);
  await button(page, "Show 6 unchanged lines").click();
  await expect(diff(page)).toContainText("price1 =");
  await button(page, "Expand the panel").click();
  await button(page, "Side by side").click();
  await page.keyboard.press("n");
  await page.keyboard.press("n");
  await expect(diff(page).locator("[aria-current]")).toContainText(/price50.*lastPrice/);
  await page.keyboard.press("v");
  await expect(files(page).last().getByRole("img", { name: "Viewed" })).toBeVisible();
  await inspect(page, "review-side-by-side");

  await button(page, "Discard the change at line 50").click();
  await expect(diff(page)).not.toContainText("lastPrice");
  await expect(page.getByRole("checkbox", { name: "Viewed" })).not.toBeChecked();
  expect(read("src/prices.ts")).toBe(edited.replace("lastPrice", "price50"));
  await button(page, "Undo").click();
  await expect(diff(page)).toContainText("lastPrice");
  await button(page, "Discard the file’s changes").click();
  await expect(files(page)).toHaveCount(1);
  await button(page, "Undo").click();
  await expect(files(page)).toHaveCount(2);

  await button(page, "Hide changes").click();
  await transcript(page).getByRole("link", { name: "src/prices.ts:50" }).click();
  const browser = page.getByRole("region", { name: "Files" });
  await expect(browser.locator("[aria-current]")).toContainText("lastPrice");
  await expect(browser.locator("[aria-current]")).toBeInViewport();
  await inspect(page, "files-file");
  await button(browser, "shop").click();
  await inspect(page, "files-folder");
  await button(browser, "notes.md").click();
  await expect(browser).toContainText("Totals must wrap.");
  await page.getByLabel("Find a file").fill("logo");
  await button(browser, "logo.png").click();
  await expect(browser.getByRole("figure")).toContainText("200 × 80");
});

test("a commit takes what is ticked, and names what it leaves", async ({ page, daemon, open }) => {
  const { git, put } = repository(daemon);
  put(".env.local", "KEY=secret\n");
  put("draft.md", "mine\n");
  put("notes.md", "Totals must wrap.\nHalf a thought\n");
  const sessionId = await daemon.session("Fix", undefined, { mode: "yolo" });
  await daemon.converse(
    sessionId,
    "write fix.txt fix\nwrite scratch.txt x\nrun echo Done >> notes.md; echo more >> draft.md",
  );
  await open(sessionId);
  await button(page, "Changes").click();
  await button(page, "Commit…").click();
  const own = dialog(page).getByRole("group", { name: "This session’s changes" });
  const others = dialog(page).getByRole("group", { name: "Other changes" });
  await expect(own.getByRole("button")).toHaveText([
    /draft.md.*others’ edits/,
    /fix.txt/,
    /notes.md.*its part/,
    /scratch/,
  ]);
  await expect(others.getByRole("button")).toHaveText([/.env.local/, /notes.md.*their part/]);
  await expect(page.getByLabel("Commit message")).toHaveValue(/fix.txt/);
  expect(await page.getByLabel("Commit message").inputValue()).not.toMatch(/secret|Half a|mine/);
  await own.getByRole("checkbox", { name: "scratch.txt" }).uncheck();
  await others.getByRole("checkbox", { name: ".env.local" }).check();
  await page.keyboard.press("Escape");
  await button(page, "Commit…").click();
  await expect(others.getByRole("checkbox", { name: ".env.local" })).not.toBeChecked();
  await expect(own.getByRole("checkbox", { name: "scratch.txt" })).not.toBeChecked();
  await own.getByRole("button", { name: "notes.md" }).click();
  await expect(own).toContainText("Done");
  await page.getByLabel("Commit message").fill("Fix the totals");
  await expect(dialog(page)).toContainText("Commits 2 files on main.");
  await inspect(page, "commit-files");

  put("fix.txt", "changed meanwhile");
  await button(dialog(page), "Commit").click();
  await expect(dialog(page).getByRole("alert")).toContainText("fix.txt changed since you looked");
  await expect(async () => {
    // A slow commit closes the dialog between two tries.
    if (await dialog(page).isVisible()) await button(dialog(page), "Commit").click({ timeout: 3000 });
    await expect(dialog(page)).toBeHidden({ timeout: 3000 });
  }).toPass();
  expect(git("show", "--format=", "--name-only")).toBe("fix.txt\nnotes.md");
  expect(git("show", "HEAD:notes.md")).toBe("Totals must wrap.\nDone");

  await button(page, "Commit…").click();
  await expect(own).toContainText("scratch.txt");
  const elsewhere = { sessionId, message: "From another tab", paths: ["scratch.txt"] };
  await daemon.call("git/commit", elsewhere);
  await expect(own.getByRole("button")).toHaveText([/draft.md/]);
  await expect(daemon.call("git/commit", elsewhere)).rejects.toThrow("perhaps because it was just committed");
});
