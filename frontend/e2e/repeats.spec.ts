import { card, expect, inspect, send, test, transcript } from "./fixtures";

test("twenty equal calls are one row, which opens to each and can be searched", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Polling", undefined, { mode: "yolo" });
  daemon.put("shop/count.sh", 'read -r n < n; n=$((n + 1)); echo $n > n; echo "attempt-$n."');
  await daemon.converse(sessionId, `${"run sh count.sh\n".repeat(20)}run echo other\nsay Done.`);
  await open(sessionId);
  const calls = transcript(page).getByRole("button", { name: /^Ran/ });
  await expect(calls).toHaveText([/sh count\.sh\s*20 times\s*allowed by yolo mode/, /echo other/]);
  await inspect(page, "repeats");
  await calls.first().click();
  await calls.nth(2).click();
  await expect(transcript(page)).toContainText("attempt-2.");
  await inspect(page, "repeats-open");
  await calls.first().click();
  await expect(calls).toHaveCount(2);

  await page.keyboard.press("ControlOrMeta+f");
  await page.keyboard.type("attempt-13.");
  await expect(transcript(page).getByText("attempt-13.")).toBeInViewport();
});

test("a refused login is told once in its session", async ({ page, daemon, open }) => {
  await open(await daemon.session("Stranger", undefined, { agent: "stranger" }));
  await send(page, "hello");
  await expect(page.getByRole("region", { name: "stranger on laptop needs a valid login or key" })).toBeVisible();
  await inspect(page, "error-once");
  await expect(page.getByText("is not logged in")).toHaveCount(1);
});

test("an error that was also the reply is told once in the inbox", async ({ page, daemon, open }) => {
  await daemon.converse(await daemon.session("Broken"), "say The disk is full\nfail The disk is full");
  await open();
  await page.getByRole("region", { name: "To review" }).getByRole("listitem").click();
  await expect(card(page, "Failed").getByText("The disk is full")).toHaveCount(1);
});
