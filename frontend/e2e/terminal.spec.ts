import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import { button, composer, expect, inspect, openSettings, test } from "./fixtures";

const dock = (page: Page) => page.getByRole("region", { name: "Terminals" });
const rows = (page: Page) => dock(page).locator(".xterm-rows");

async function run(page: Page, command: string) {
  await expect(dock(page).getByRole("textbox", { name: "Terminal input" })).toBeFocused();
  await page.keyboard.insertText(command);
  await page.keyboard.press("Enter");
}

test("a terminal comes back with its screen, and a selection goes to the message", async ({ page, daemon, open }) => {
  await open(await daemon.session("Cart"));
  await button(page, "Terminal").click();
  await run(page, "printf '\\033[31mfailed\\033[m in test_%s 日本\\n' $((6*7)); printf '\\033]52;c;aGk=\\007'");
  await expect(rows(page)).toContainText("failed in test_42 日本");
  await inspect(page, "terminal");

  await page.reload();
  await expect(rows(page)).toContainText("failed in test_42 日本");
  await button(page, "Search the terminal").click();
  await page.getByLabel("Find in the terminal").fill("in test_42");
  await button(page, "Add to the message").click();
  await expect(composer(page)).toHaveValue("```\nin test_42\n```\n");

  await button(page, "New terminal").click();
  await expect(button(page, "Terminal 2")).toHaveAttribute("aria-pressed", "true");
  await run(page, "echo began-$?; /bin/sleep 600");
  await expect(rows(page)).toContainText("began-0");
  await expect(button(page, "Terminal 2")).toHaveAttribute("title", "A command is running");
  await button(page, "Close this terminal").click();
  await button(page.getByRole("dialog"), "End it").click();
  await expect(rows(page)).toContainText("test_42");

  await button(page, "Terminal 1").click();
  await run(page, "exit");
  await expect(dock(page)).toBeHidden();
});

test("a phone has the keys that its keyboard lacks, and whoever types gets the size", async ({
  page,
  browser,
  daemon,
  open,
}) => {
  await open(await daemon.session("Cart"));
  await button(page, "Terminal").click();
  await run(page, "echo began-$?; /bin/sleep 600");
  await expect(rows(page)).toContainText("began-0");
  await expect(button(page, "Ctrl C")).toBeHidden();

  const storageState = await page.context().storageState();
  const device = await browser.newContext({
    storageState,
    viewport: { width: 390, height: 800 },
    hasTouch: true,
    isMobile: true,
  });
  const phone = await device.newPage();
  await phone.goto(page.url());
  await expect(rows(phone)).toContainText("began-0");
  await button(phone, "Ctrl C").tap();
  await expect(rows(phone)).toContainText("^C");
  await inspect(phone, "terminal-phone");
  await device.close();

  await expect(async () => {
    await page.keyboard.type("/bin/stty size\n");
    await expect(rows(page)).toContainText(/\d+ 1\d\d/, { timeout: 1500 });
  }).toPass();
});

test("keys for a terminal that a restart has ended do not reach the agent", async ({ page, daemon, server, open }) => {
  await server.join(daemon);
  await open(await server.session("Cart"));
  await button(page, "Terminal").click();
  await run(page, "echo ready-$?");
  await expect(rows(page)).toContainText("ready-0");
  await page.keyboard.type("export ");
  await server.stop();
  await server.start();
  await expect(dock(page)).toBeHidden();
  await expect(composer(page)).toBeEditable();
  await page.keyboard.type("TOKEN=made-up");
  await expect(composer(page)).toHaveValue("");
  await page.keyboard.press("Escape");
  await page.keyboard.type("say hello");
  await expect(composer(page)).toHaveValue("say hello");
});

test("more than a stream's window passes each way", async ({ page, daemon, open }) => {
  await open(await daemon.session("Cart"));
  await expect(button(page, "Terminal")).toBeVisible();
  await page.keyboard.press("Control+`");
  await run(page, "/bin/stty -echo; echo ready-$?; /bin/cat > pasted; /bin/cat pasted; echo done-$?");
  await expect(rows(page)).toContainText("ready-0");
  const text = `${"a long line, ".repeat(60)}\n`.repeat(900);
  await dock(page)
    .getByRole("textbox", { name: "Terminal input" })
    .evaluate((field, text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text/plain", text);
      field.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    }, text);
  await page.keyboard.press("Control+d");
  await expect(rows(page)).toContainText("done-0");
  expect(readFileSync(join(daemon.workspace, "pasted"), "utf8") === text).toBe(true);
});

test("an agent's own login runs in a dialog, which leaves Escape to it", async ({ page, daemon, open }) => {
  daemon.link("node");
  const installed = ".switchboard/agents/qwen/node_modules";
  daemon.put(`${installed}/@qwen-code/qwen-code/package.json`, '{"version": "1.2.3"}');
  const script = "[ -t 0 ] || exit 1; echo 'Paste the code:'; read code; echo took-$(echo $code | /usr/bin/wc -c)";
  daemon.put(`${installed}/.bin/qwen`, `#!/bin/sh\n${script}\n`);
  chmodSync(join(daemon.home, installed, ".bin/qwen"), 0o700);
  await open();
  await openSettings(page, "Agents");
  await button(page.getByRole("listitem", { name: "Qwen Code" }), "Log in").click();
  await page.getByRole("menuitem", { name: "Outside the sandbox…" }).click();
  const dialog = page.getByRole("dialog");
  await expect(dialog).toContainText("Paste the code:");
  for (const key of ["1", "Escape", "2", "Enter"]) await page.keyboard.press(key);
  await expect(dialog).toContainText("took-4");
  await expect(dialog).toContainText("The login has ended.");
  await inspect(page, "login");
  await button(dialog, "Done").click();
  await expect(dialog).toBeHidden();
});
