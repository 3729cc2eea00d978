import type { Locator, Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, expect, reply, test, transcript } from "./fixtures";

const paragraphs = 600;

/** About 130 KB. Its lists are much taller than their length suggests, so drawing them changes the reply's height. */
function longSession(daemon: Daemon) {
  const blocks = Array.from(
    { length: paragraphs },
    (_, at) => `Point ${at}. ${"word ".repeat(35)}\\n\\n- a\\n- b\\n- c`,
  );
  return daemon.session("Long reply", `say ${blocks.join("\\n\\n")}\nthink Done\nsay Finished.`);
}

const busy = (page: Page) => transcript(page).locator(".prose[aria-busy=true]");

/** Where an element is when a frame is painted. Between frames it may have moved, and not yet have been put back. */
function paintedTop(paragraph: Locator) {
  return paragraph.evaluate(
    (element) =>
      new Promise<number>((resolve) => {
        const observer = new IntersectionObserver(([seen]) => {
          observer.disconnect();
          resolve(seen?.boundingClientRect.top ?? Number.NaN);
        });
        observer.observe(element);
      }),
  );
}

async function slowDown(page: Page) {
  const devTools = await page.context().newCDPSession(page);
  await devTools.send("Emulation.setCPUThrottlingRate", { rate: 4 });
  return () => devTools.send("Emulation.setCPUThrottlingRate", { rate: 1 });
}

test.beforeEach(async ({ daemon, open, page }) => {
  const sessionId = await longSession(daemon);
  await expect.poll(async () => (await daemon.call("turn/list", { sessionId, active: true })).turns).toEqual([]);
  await open();
  await expect(page.getByRole("link", { name: /^Long reply/ })).toBeVisible();
});

const openSession = (page: Page) => page.getByRole("link", { name: /^Long reply/ }).click();

test("a long reply is drawn from its end, and stays at its end until all of it is there", async ({ page }) => {
  const speedUp = await slowDown(page);
  await openSession(page);
  await expect(reply(page, `Point ${paragraphs - 1}.`)).toBeInViewport();
  expect(await reply(page, "Point").count()).toBeLessThan(paragraphs);
  await speedUp();
  await expect(reply(page, "Point")).toHaveCount(paragraphs);
  await expect(busy(page)).toHaveCount(0);
  await expect(reply(page, "Finished.")).toBeInViewport();
});

for (const [where, distance] of [
  ["near its end", 60],
  ["far from its end", 9000],
] as const) {
  test(`what is read and selected ${where} stays in place while the rest is drawn`, async ({ page }) => {
    const speedUp = await slowDown(page);
    await openSession(page);
    await expect(reply(page, `Point ${paragraphs - 1}.`)).toBeInViewport();
    await transcript(page).evaluate((view, distance) => {
      view.dispatchEvent(new WheelEvent("wheel", { deltaY: -distance, bubbles: true }));
      view.scrollTop -= distance;
    }, distance);
    await expect(button(page, "Jump to the latest")).toBeVisible();

    const selected = await page.waitForFunction(() => {
      const onScreen = [...document.querySelectorAll(".prose[aria-busy=true] p")].find((paragraph) => {
        const { top } = paragraph.getBoundingClientRect();
        return top > 100 && top < 400;
      });
      if (onScreen) getSelection()?.selectAllChildren(onScreen);
      return onScreen?.textContent;
    });
    const text = (await selected.jsonValue()) ?? "";
    const top = await paintedTop(reply(page, text));
    await speedUp();
    await expect(busy(page)).toHaveCount(0);
    expect(Math.abs((await paintedTop(reply(page, text))) - top)).toBeLessThan(3);
    expect(await page.evaluate(() => getSelection()?.toString().trim())).toBe(text.trim());
  });
}

test("find reaches a part that was not yet drawn, and the view stays there afterwards", async ({ page }) => {
  const speedUp = await slowDown(page);
  await openSession(page);
  await expect(busy(page)).toHaveCount(1);
  await page.keyboard.press("ControlOrMeta+f");
  await page.getByRole("textbox", { name: "Find in this session" }).fill("Point 300.");
  await expect(transcript(page).locator("[aria-current] .prose")).toBeAttached();
  await speedUp();
  await expect(reply(page, "Point 300.")).toBeInViewport();
  await page.keyboard.press("Escape");
  await expect(transcript(page).locator("[aria-current]")).toHaveCount(0);
  expect(await busy(page).count()).toBe(0);
  await expect(reply(page, "Point 300.")).toBeInViewport();
});
