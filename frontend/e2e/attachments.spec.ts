import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Locator, Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, composer, expect, give, inspect, png, reply, send, test, transcript } from "./fixtures";

type Picked = string | { name: string; mimeType: string; buffer: Buffer };

const attached = (within: Page | Locator) => within.getByRole("list", { name: "Attachments" }).getByRole("listitem");
const text = (name: string, content: string, mimeType = "text/plain") => ({
  name,
  mimeType,
  buffer: Buffer.from(content),
});

async function pick(page: Page, file: Picked) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
  await chooser.setFiles(file);
}

/** What the agent was told, as the contents of the files at those paths. */
async function filesGiven(page: Page) {
  await expect(reply(page, "The operator attached")).toBeVisible();
  const lines = reply(page, /\(\d+ bytes\)/);
  await expect(lines.first()).toBeVisible();
  const paths = (await lines.allTextContents()).map((line) => /\/\S+/.exec(line)?.[0] ?? "");
  return paths.map((path) => readFileSync(path, "utf8"));
}

function sparse(daemon: Daemon, name: string, bytes: number) {
  daemon.put(name, "");
  truncateSync(join(daemon.home, name), bytes);
  return join(daemon.home, name);
}

test("files come by drop, paste and picker, reach a joined machine, and can be saved again", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  await expect
    .poll(async () => (await daemon.call("machine/list", {})).machines.filter(({ online }) => online))
    .toHaveLength(2);
  await open(await daemon.session("Crash", undefined, { machine: "buildbox", workspace: server.workspace }));
  await give(page, "drop", "server 1.log", btoa("dropped"), "text/plain");
  await expect(attached(page)).toHaveCount(1);
  await give(page, "paste", "core", btoa("pasted"), "");
  await expect(attached(page)).toHaveCount(2);
  await pick(page, text("trace.json", '{"picked":1}', "application/json"));
  await give(page, "paste", "screen.png", await png(page, 400, 300));
  await expect(attached(page)).toHaveCount(4);
  await page.reload();
  await expect(attached(page).first()).toHaveText("server 1.log7 bytes");
  await inspect(page, "attachments-draft");

  await send(page, "Why did it crash?");
  await expect(attached(page)).toHaveCount(0);
  await expect.poll(() => filesGiven(page)).toEqual(["dropped", "pasted", '{"picked":1}']);
  await expect(reply(page, /server_1\.log/)).toContainText(server.home);
  await inspect(page, "attachments-sent");
  const [saved] = await Promise.all([page.waitForEvent("download"), button(page, "Save server 1.log 7 bytes").click()]);
  expect(saved.suggestedFilename()).toBe("server 1.log");
  expect(readFileSync(await saved.path(), "utf8")).toBe("dropped");
});

test("a file at the limit is taken, and one past it is refused", async ({ page, daemon, open }) => {
  await open(await daemon.session("Dumps"));
  await pick(page, sparse(daemon, "over.bin", (50 << 20) + 1));
  await expect(page.getByRole("alert")).toContainText("over.bin was not attached. A file may take at most 50 MiB");
  await pick(page, sparse(daemon, "full.bin", 50 << 20));
  await send(page, "look");
  await expect(reply(page, "full.bin (52428800 bytes)")).toBeVisible();
});

test("a HEIC photo becomes a JPEG if the browser can read it, and else stays a file", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("Photos"));
  // Chromium reads no HEIC, but goes by a picture's bytes, so this stands for one in a browser that does.
  await give(page, "drop", "IMG_1.HEIC", await png(page, 80, 60), "image/heic");
  await expect(page.getByRole("img", { name: "IMG_1.jpg" })).toBeVisible();
  await pick(page, text("IMG_2.heic", "ftypheic", "image/heic"));
  await send(page, "look");
  await expect(reply(page, "image image/jpeg 80x60")).toBeVisible();
  expect(await filesGiven(page)).toEqual(["ftypheic"]);
});

test("New session takes files for its first message, and the session behind it gets none", async ({
  page,
  daemon,
  open,
}) => {
  const behind = await daemon.session("Behind");
  await open(behind);
  await page
    .getByRole("button", { name: /^New session/ })
    .first()
    .click();
  const dialog = page.getByRole("dialog");
  await pick(page, text("spec.md", "picked"));
  await expect(attached(dialog)).toHaveCount(1);
  await give(page, "drop", "notes.txt", btoa("dropped"), "text/plain", dialog);
  await expect(attached(dialog)).toHaveCount(2);
  await give(page, "paste", "mock.png", await png(page, 40, 30), "image/png", dialog.getByLabel("First prompt"));
  await expect(attached(dialog)).toHaveCount(3);
  await dialog.getByLabel("First prompt").fill("build it");
  await inspect(page, "attachments-new-session");
  await button(dialog, "Start session").click();
  await expect(dialog).toBeHidden();
  await expect.poll(() => filesGiven(page)).toEqual(["picked", "dropped"]);
  await expect(reply(page, "image image/png 40x30")).toBeVisible();

  await page.getByRole("link", { name: /^Behind/ }).click();
  await expect(page).toHaveURL(new RegExp(behind));
  await expect(composer(page)).toBeVisible();
  await expect(attached(page)).toHaveCount(0);
});

test("a drop goes to the one of two sessions that it is dragged onto", async ({ page, daemon, open }) => {
  const left = await daemon.session("Left");
  const right = await daemon.session("Right");
  await page.setViewportSize({ width: 1700, height: 860 });
  await open(right);
  await page.evaluate((id) => localStorage.setItem("switchboard.beside", JSON.stringify({ id, side: "left" })), left);
  await page.reload();
  const panes = page.locator("[data-pane]");
  await expect(panes).toHaveCount(2);
  for (const [at, name] of ["left.log", "right.log"].entries()) {
    const field = panes.nth(at).getByRole("textbox", { name: "Message" });
    await field.dispatchEvent("dragenter");
    await expect(panes.nth(at)).toHaveAttribute("data-pane", "focused");
    await give(page, "drop", name, btoa("a line"), "text/plain", field);
    await expect(attached(panes.nth(at))).toHaveText([`${name}6 bytes`]);
  }
  await expect(attached(page)).toHaveCount(2);
});

test("a draft with an image that version 0.1 stored is sent whole", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Old");
  await open(sessionId);
  await give(page, "drop", "old.png", await png(page, 20, 10));
  await expect(attached(page)).toHaveCount(1);
  await page.evaluate((sessionId) => {
    const key = `switchboard.unsent.${sessionId}/composer`;
    const [{ name, blobId }] = JSON.parse(localStorage.getItem(key) ?? "").attachments;
    localStorage.removeItem(key);
    localStorage.setItem(
      `switchboard.draft.${sessionId}`,
      JSON.stringify({ text: "look", images: [{ name, blobId }] }),
    );
  }, sessionId);
  await page.reload();
  await expect(composer(page)).toHaveValue("look");
  await composer(page).press("Enter");
  await expect(reply(page, "image image/png 20x10")).toBeVisible();
});

test("pictures from tools and the workspace are shown, and nothing else is loaded or run", async ({
  page,
  daemon,
  provider,
  open,
}) => {
  await open(await daemon.session("Pictures"));
  const remote = `${provider.url}/leak.png`;
  const requested: string[] = [];
  page.context().on("request", (request) => requested.push(request.url()));
  const put = (name: string, content: string | Buffer) => writeFileSync(join(daemon.workspace, name), content);
  put("my shot.png", Buffer.from(await png(page, 1280, 720), "base64"));
  put("icon.png", Buffer.from(await png(page, 96, 96), "base64"));
  put(
    "chart.svg",
    `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 120" onload="top.ran = true"><image href="${remote}"/>
    <rect x="20" y="60" width="60" height="50" fill="teal"/><text x="20" y="30">Orders</text></svg>`,
  );
  put(
    "reply.md",
    `The page: ![After](<my shot.png>)\n\n![Chart](chart.svg) ![far](${remote})\n\nSee \`icon.png\` too.`,
  );
  await send(page, "snap\nrecite reply.md");

  const picture = (name: string) => transcript(page).getByRole("img", { name, exact: true });
  await expect(picture("Picture")).toHaveJSProperty("naturalWidth", 1);
  await expect(reply(page, "The page:").getByRole("img", { name: "After" })).toHaveJSProperty("naturalWidth", 1280);
  await expect(picture("icon.png")).toHaveJSProperty("naturalWidth", 96);
  await expect(picture("Chart")).toHaveAttribute("src", /^data:image\/svg\+xml/);
  await picture("Chart").evaluate((image: HTMLImageElement) => image.decode());
  await expect(picture("Chart")).toHaveCSS("background-color", "rgb(255, 255, 255)");
  await expect(transcript(page).locator("img")).toHaveCount(4);
  await expect(transcript(page).getByRole("link", { name: "Image: far" })).toBeVisible();
  await inspect(page, "pictures");
  await button(page, "Enlarge Chart").click();
  await expect(page.getByRole("dialog").getByRole("img", { name: "Chart" })).toBeVisible();
  await inspect(page, "pictures-enlarged");
  expect(requested).not.toContain(remote);
  expect(await page.evaluate(() => "ran" in window)).toBe(false);

  await page.keyboard.press("Escape");
  await page.setViewportSize({ width: 390, height: 800 });
  await inspect(page, "pictures-phone");
});
