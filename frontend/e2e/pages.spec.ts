import { button, expect, inspect, test } from "./fixtures";

test("old failures lead the inbox, and Mark all read means all", async ({ page, daemon, open }) => {
  for (let at = 0; at < 3; at++) await daemon.converse(await daemon.session(`Task ${at}`), "fail it broke");
  for (let batch = 0; batch < 41; batch++) await Promise.all([1, 2, 3, 4, 5].map(() => daemon.run("say done\nexit")));
  await expect.poll(async () => (await daemon.call("review/list", { limit: 1 })).total).toBe(208);
  await open();
  const reviews = page.getByRole("region", { name: "To review" });
  await expect(reviews.getByRole("heading")).toHaveText("To review · 208");
  await expect(reviews.getByRole("listitem").nth(2)).toContainText("it broke");
  await expect(button(reviews, "Show more (5 older)")).toBeAttached();
  await button(reviews, "Mark all read").click();
  await expect(reviews).toBeHidden();
  expect((await daemon.call("review/list", {})).total).toBe(0);
  await inspect(page, "all-read");
});

test("requests that take several messages all arrive", async ({ page, daemon, open }) => {
  await daemon.session("Many", "parallel 300 10000");
  await expect.poll(async () => (await daemon.call("interaction/list", { limit: 1 })).total).toBe(300);
  await open();
  await expect(page).toHaveTitle("(300) Switchboard");
});
