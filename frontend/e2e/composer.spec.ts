import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { button, composer, expect, give, inspect, png, reply, send, test, transcript } from "./fixtures";

test("queued prompts survive a reload, and can be edited, removed, held and released", async ({
  page,
  daemon,
  open,
}) => {
  await open(await daemon.session("Queue", "say Started\nwait"));
  await expect(reply(page, "Started")).toBeVisible();
  for (const text of ["chnage", "drop", "keep"]) await send(page, text);
  await page.reload();

  const queued = page.getByRole("list", { name: "Queued prompts" }).getByRole("listitem");
  await button(queued.filter({ hasText: "drop" }), "Remove").dblclick();
  await expect(queued).toHaveText([/Queued.*chnage/, /Removed.*drop/, /Held.*keep/]);
  await button(queued.filter({ hasText: "chnage" }), "Edit").click();
  const editor = page.getByRole("textbox", { name: "Queued prompt" });
  await expect(editor).toBeFocused();
  await editor.fill("change");
  await inspect(page, "queue-edit");
  await button(page, "Bring back").click();
  await expect(composer(page)).toHaveValue("drop");
  await page.reload();
  await expect(editor).toHaveValue("change");
  await editor.press("Enter");
  await expect(queued).toHaveText([/Queued.*change/, /keep/]);

  await button(page, "Stop").click();
  await expect(queued).toHaveText([/Held.*change/, /Held.*keep/]);
  await button(page, "Release").click();
  await expect(reply(page, "You said")).toHaveText(["You said: change", "You said: keep"]);
});

test("the Enter that confirms an input method's text does not send", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Input");
  await open(sessionId);
  const enter = { key: "Enter", keyCode: 229, bubbles: true, cancelable: true };
  await composer(page).fill("日本語");
  const taken = await composer(page).evaluate((field, enter) => {
    const chromium = !field.dispatchEvent(new KeyboardEvent("keydown", { ...enter, isComposing: true }));
    field.dispatchEvent(new CompositionEvent("compositionend", { bubbles: true }));
    const webkit = !field.dispatchEvent(new KeyboardEvent("keydown", enter));
    return { chromium, webkit };
  }, enter);
  expect(taken).toEqual({ chromium: false, webkit: false });

  await composer(page).press("Shift+Enter");
  await expect(composer(page)).toHaveValue("日本語\n");
  // Later on, the same key code is an ordinary Enter.
  await expect(async () => {
    await composer(page).evaluate((field, enter) => field.dispatchEvent(new KeyboardEvent("keydown", enter)), enter);
    await expect(reply(page, "You said: 日本語")).toBeVisible({ timeout: 500 });
  }).toPass();
});

test("commands and files complete, and settings reach the session", async ({ page, daemon, open }) => {
  writeFileSync(join(daemon.workspace, "Summary.css"), "");
  const sessionId = await daemon.session("Complete");
  await daemon.call("session/wake", { sessionId });
  await open(sessionId);
  await composer(page).pressSequentially("/");
  const command = await page.getByRole("option").first().locator("code").innerText();
  await composer(page).press("Enter");
  await composer(page).pressSequentially("@summ");
  await expect(page.getByRole("option")).toHaveText("@Summary.css");
  await inspect(page, "suggestions");
  await composer(page).press("Tab");
  await expect(composer(page)).toHaveValue(`${command} @Summary.css `);

  for (const setting of [/^Model:/, /^Effort:/]) {
    await page.getByRole("button", { name: setting }).click();
    const other = page.getByRole("menuitemradio", { checked: false }).last();
    const name = await other.innerText();
    await other.click();
    await expect(page.getByRole("button", { name: setting })).toContainText(name);
  }
});

test("images come by paste and picker, and what is no image is a file", async ({ page, daemon, open }) => {
  await open(await daemon.session("Images"));
  const thumbnails = page.getByRole("list", { name: "Attachments" }).locator("img");
  const pick = async (name: string, buffer: Buffer) => {
    const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Attach files").click()]);
    await chooser.setFiles({ name, mimeType: "image/png", buffer });
  };
  await pick("notes.png", Buffer.from("not an image"));
  await expect(page.getByRole("list", { name: "Attachments" })).toHaveText("notes.png12 bytes");
  await pick("large.png", Buffer.from(await png(page, 4000, 1000), "base64"));
  await give(page, "paste", "pasted.png", await png(page, 40, 30));
  await expect(thumbnails).toHaveCount(2);

  await page.reload();
  await button(page, "Remove pasted.png").click();
  await expect(thumbnails).toHaveCount(1);
  await send(page, "look");
  await expect(reply(page, /image image\/\w+ 2000x500/)).toBeVisible();
  await expect(transcript(page).getByRole("img", { name: "large.png" })).toHaveJSProperty("naturalWidth", 4000);
});

test("text that is dragged to the composer lands in it", async ({ page, daemon, open }) => {
  await open(await daemon.session("Cart", "say Overflowing"));
  const word = page.locator(".prose p");
  const position = { x: 20, y: 10 };
  await word.dblclick({ position });
  await word.dragTo(composer(page), { sourcePosition: position, steps: 5 });
  await expect(composer(page)).toHaveValue(/^Overflowing/);
});
