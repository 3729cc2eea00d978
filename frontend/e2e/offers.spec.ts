import { button, card, decide, expect, inspect, test } from "./fixtures";

test("the rules page shows the share that was asked, and offers rules that lower it", async ({
  page,
  daemon,
  open,
}) => {
  daemon.put("shop/Makefile", "check:\n\ttrue\ndeploy:\n\ttrue\n");
  await open();
  const sessionId = await daemon.session("Chores", "run uname -s | head -1\nrun uname -m\nrun ls\nrun date");
  const approveWaiting = async () =>
    (await daemon.call("interaction/resolveAll", { sessionId, decision: "approve" })).count;
  for (let approved = 0; approved < 4; approved++) await expect.poll(approveWaiting).toBe(1);
  await page.getByRole("link", { name: "Rules" }).click();
  await expect(page.getByText("A person was asked about 4 of 4 requests.")).toBeVisible();
  await inspect(page, "rules-share");

  await button(page, "Offer rules…").click();
  await expect(page.getByText(/^These \d+ would have saved 3 of 4 prompts/)).toBeVisible();
  await expect(page.getByRole("checkbox", { name: "make check" })).toBeChecked();
  await expect(page.getByRole("checkbox", { name: "make deploy" })).toHaveCount(0);
  await inspect(page, "rules-offers");
  await page.getByRole("checkbox", { name: /^ls / }).uncheck();
  await expect(page.getByText(/^These \d+ would have saved 2 of 4 prompts/)).toBeVisible();
  await page.getByRole("button", { name: /^Save \d+ rules$/ }).click();
  await expect(page.getByRole("listitem", { name: "allow uname" })).toContainText("on laptop");
  await expect(page.getByRole("listitem", { name: "allow ls" })).toHaveCount(0);
});

test("in plan mode, always allow says that the request goes on waiting", async ({ page, daemon, open }) => {
  await open();
  await daemon.session("Planning", "run uname -s", { mode: "plan" });
  await decide(page, "Always allow…");
  await expect(page.getByText("Saving settles nothing that is waiting.")).toBeVisible();
  await expect(page.getByText("1 request will go on waiting")).toBeVisible();
  await inspect(page, "always-in-plan");
  await button(page, "Save the rule").click();
  await expect(card(page, "Run this command?")).toContainText("the session is in plan mode");
});
