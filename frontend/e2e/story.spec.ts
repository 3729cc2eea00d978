import {
  button,
  card,
  choice,
  composer,
  decide,
  expect,
  give,
  inspect,
  png,
  reply,
  send,
  test,
  transcript,
} from "./fixtures";

test("three agents run side by side, are answered from one inbox, and outlive the window", async ({
  page,
  context,
  daemon,
  open,
}) => {
  await open();
  await expect(page.getByRole("heading", { name: "Welcome" })).toBeVisible();

  async function start(name: string, mode: string) {
    await button(page, "New session").click();
    const dialog = page.getByRole("dialog");
    await choice(page, "Project").selectOption("Another folder…");
    await dialog.getByRole("textbox", { name: "Folder" }).fill("~/shop");
    await choice(page, "Mode").selectOption(mode);
    await page.getByText("More options").click();

    await dialog.getByRole("textbox", { name: "Name" }).fill(name);
    await button(dialog, "Start session").click();
    await expect(page.getByRole("heading", { name, exact: true })).toBeVisible();
    await expect(composer(page)).toBeFocused();
  }

  await start("Checkout", "Ask");
  await give(page, "drop", "overflow.png", await png(page, 800, 600));
  await expect(
    page.getByRole("list", { name: "Attachments" }).getByRole("img", { name: "overflow.png" }),
  ).toBeVisible();
  await send(page, "stream 20 5\nrun echo done > approved.txt\nwait\nsay Carried on");
  await expect(reply(page, "image image/png 800x600")).toBeVisible();
  await expect(reply(page, "w18 w19")).toBeVisible();

  await start("Rate limiter", "Plan");
  await send(page, "plan # Token bucket\\n\\nOne for each key.");
  await expect(card(page, "Go ahead with this plan?")).toBeVisible();
  await start("Export", "Ask");
  await send(page, "ask");

  await page.getByRole("link", { name: "Inbox 3" }).click();
  await expect(card(page, "Run this command?")).toContainText("echo done > approved.txt");
  await expect(page.getByRole("region", { name: "Leading up to this" })).toContainText("w18 w19");
  expect(daemon.has("approved.txt")).toBe(false);
  await decide(card(page, "Run this command?"), "Approve");
  await expect.poll(() => daemon.has("approved.txt")).toBe(true);

  const plan = card(page, "Go ahead with this plan?");
  await expect(plan.getByRole("heading", { name: "Token bucket" })).toBeVisible();
  await button(plan, "Then continue in Ask mode").click();
  await page.getByRole("menuitemradio", { name: "Auto" }).click();
  await decide(plan, "Approve");

  await page.getByRole("link", { name: /^Checkout/ }).click();
  await composer(page).fill("Half a thought");
  const address = new URL(page.url()).origin;
  await page.close();

  const again = await context.newPage();
  await again.goto(address);
  await expect(again.getByRole("heading", { name: "Checkout" })).toBeVisible();
  await expect(transcript(again).getByRole("img", { name: "overflow.png" })).toHaveJSProperty("naturalWidth", 800);
  await expect(transcript(again)).toContainText("approved by you");
  await expect(composer(again)).toHaveValue("Half a thought");
  await button(again, "Steer").click();
  await expect(reply(again, "Carried on")).toBeVisible();

  await again.getByRole("link", { name: "Inbox 1" }).click();
  const question = card(again, "Answer this question");
  await expect(button(question, "Send answer")).toBeDisabled();
  await question.getByRole("radio").last().check();
  await decide(question, "Send answer");
  await expect(again.getByRole("heading", { name: "Nothing needs you" })).toBeVisible();
  await inspect(again, "all-clear");

  await again.getByRole("link", { name: /^Rate limiter/ }).click();
  await expect(button(again, "Mode: Auto")).toBeVisible();
});
