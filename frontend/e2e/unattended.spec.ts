import { button, card, decide, expect, inspect, openSettings, reply, test } from "./fixtures";

test("a budget is set in New session, raised from the inbox, and changed in the details", async ({
  page,
  daemon,
  open,
}) => {
  await daemon.session("Cart");
  await open();
  await button(page, "New session").click();
  await page.getByRole("textbox", { name: "First prompt" }).fill("say begun\nspent 1.2\nwait");
  await page.getByText("More options").click();
  const cost = page.getByRole("textbox", { name: "Cost in dollars" });
  await cost.fill("1,5");
  await expect(page.getByRole("dialog")).toContainText("has reported no cost");
  await button(page, "Start session").click();
  await expect(page.getByRole("dialog")).toContainText("“1,5” is not an amount");
  await cost.fill("$1");
  await button(page, "Start session").click();
  const asked = card(page, "Raise the budget and continue?");
  await expect(asked).toContainText("This session has reached its budget of $1.00");
  const session = page.url();

  await page.getByRole("link", { name: /^Inbox/ }).click();
  await expect(page.getByRole("region", { name: "Leading up to this" })).toContainText("spent 1.2");
  await asked.getByRole("textbox", { name: "Or another amount" }).fill("4");
  await inspect(page, "budget-card");
  await decide(asked, "Continue");
  await page.goto(session);
  await expect(reply(page, /cut short/)).toBeVisible();
  await expect(page.getByRole("article", { name: "Switchboard’s message" })).toContainText("cut short");
  await inspect(page, "going-on");
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Show or hide details" }).click();
  const budget = page.getByRole("region", { name: "Budget" });
  await expect(budget).toContainText("$1.20 of $4.00");
  await button(budget, "Set a budget…").click();
  await page.getByRole("textbox", { name: "Tokens" }).fill("50k");
  await button(page, "Save").click();
  await expect(budget).toContainText("of 50K tokens");
  await inspect(page, "budget-details");
});

test("a loop is left stopped, and a turn waits in line until the limit is raised", async ({ page, daemon, open }) => {
  daemon.configure({ max_agents: 1, loop_limit: 3 });
  await daemon.call("config/reload", {});
  await open(await daemon.session("Looping", `${"run echo same\n".repeat(3)}wait`, { mode: "yolo" }));
  await decide(card(page, "Let it go on repeating itself?"), "Leave it stopped");

  await daemon.session("First", "wait");
  await daemon.session("Second", "say my turn");
  await page.getByRole("link", { name: /^Second.*in line/ }).click();
  await expect(page.getByText("Next in line")).toBeVisible();
  await inspect(page, "in-line");
  await openSettings(page, "Limits");
  await page.getByRole("textbox", { name: "Cost of a day" }).fill("7.5");
  await page.getByRole("textbox", { name: "Agents at once" }).fill("2");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Each day" })).toContainText("$0 of $7.50");
  await inspect(page, "limits");
  await page.getByRole("link", { name: /^Second/ }).click();
  await expect(reply(page, "my turn")).toBeVisible();
});

test("a schedule is made on a joined machine, run, edited and removed", async ({ page, daemon, server, open }) => {
  await server.join(daemon);
  await server.session("Cart");
  await open();
  await page.getByRole("link", { name: "Schedules" }).click();
  const there = page.getByRole("region", { name: "Schedules on buildbox" });
  await button(there, "New schedule").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByRole("textbox", { name: "Prompt" }).fill("say audited");
  await dialog.getByRole("combobox", { name: "When" }).selectOption("By a cron line");
  await dialog.getByRole("textbox", { name: "Cron line" }).fill("nightly");
  await expect(dialog).toContainText("is not a cron line");
  await dialog.getByRole("textbox", { name: "Cron line" }).fill("30 12 29 2 *");
  await expect(dialog).toContainText(/It runs \w+, Feb 29, (\d{4}, )?12:30/);
  await dialog.getByRole("textbox", { name: "Working time" }).fill("1h");
  await inspect(page, "schedule-new");
  await button(dialog, "Add schedule").click();

  const item = there.getByRole("listitem");
  await expect(item).toContainText("at most 1h");
  await button(item, "Run now").click();
  await expect(item.getByRole("link", { name: "Finished" })).toBeVisible();
  await button(item, "Pause").click();
  await expect(item).toContainText("Paused");
  await button(item, "Edit").click();
  await dialog.getByRole("combobox", { name: "When" }).selectOption("Monday to Friday");
  await dialog.getByRole("textbox", { name: "Name" }).fill("Nightly audit");
  await button(dialog, "Save").click();
  await expect(item).toContainText(/Nightly audit.*Monday to Friday at 02:00.*at most 1h.*Paused.*Finished/);
  await page.setViewportSize({ width: 360, height: 740 });
  await inspect(page, "schedules-phone");
  await button(item, "Remove…").click();
  await button(dialog, "Remove").click();
  await expect(there).toContainText("There is none yet");
});
