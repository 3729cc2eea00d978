import { symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import type { BrowserContext, Page } from "@playwright/test";
import { whole } from "./browsers";
import { button, composer, expect, inspect, openSettings, test } from "./fixtures";

test.use({ launchOptions: whole, permissions: ["notifications", "clipboard-read", "clipboard-write"] });

const narrow = { width: 390, height: 800 };

/** Gives the page's real service worker a push, as the browser does once it has decrypted one, and taps it. */
async function pushAndTap(page: Page, context: BrowserContext, message: { title: string; card: string }) {
  const browser = await context.newCDPSession(page);
  const registered = new Promise<string>((found) =>
    browser.on("ServiceWorker.workerRegistrationUpdated", ({ registrations: [first] }) => {
      if (first) found(first.registrationId);
    }),
  );
  await browser.send("ServiceWorker.enable");
  const push = { origin: new URL(page.url()).origin, registrationId: await registered, data: JSON.stringify(message) };
  const worker = context.serviceWorkers()[0] ?? (await context.waitForEvent("serviceworker"));
  // Chromium can drop a notification that is listed while it is still being shown, so that is waited for.
  const watch = `globalThis.shown = new Promise((resolve) => {
    registration.showNotification = (...args) => {
      const showing = ServiceWorkerRegistration.prototype.showNotification.apply(registration, args);
      resolve(showing);
      return showing;
    };
  }); 0`;
  // No script can tap, and without a tap the browser refuses to bring the page to the front.
  const tap = `shown.then(() => registration.getNotifications()).then(([notification]) => {
    if (!notification) return;
    const event = new NotificationEvent("notificationclick", { notification });
    dispatchEvent(Object.assign(event, { waitUntil: (work) => work.catch(() => {}) }));
    return notification.title;
  })`;
  await expect(async () => {
    await worker.evaluate(watch);
    await browser.send("ServiceWorker.deliverPushMessage", push);
    expect(await worker.evaluate(tap)).toBe(message.title);
  }).toPass({ timeout: 60_000 });
}

test("the service worker shows a push and opens its card, or its session once that is answered", async ({
  page,
  context,
  daemon,
  open,
}) => {
  await daemon.session("First", "run echo first");
  const sessionId = await daemon.session("Orders index", "run echo second");
  await page.setViewportSize(narrow);
  await open();
  await expect(page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem")).toHaveCount(2);
  const interactionId = (await daemon.call("interaction/list", { sessionId })).interactions[0]?.id ?? "";
  const message = { title: "Orders index on laptop needs an approval", card: `#/inbox/${sessionId}/${interactionId}` };
  await page.evaluate("navigator.serviceWorker.register('/worker.js').then(() => navigator.serviceWorker.ready)");
  const browser = await context.newCDPSession(page);
  expect(await browser.send("Page.getAppManifest")).toMatchObject({ errors: [], url: /manifest\.json$/ });

  await pushAndTap(page, context, message);
  await expect(page.getByRole("article")).toContainText("echo second");

  // This is the address that a push opens when no page is open, and that a webhook carries.
  const link = new URL(message.card, page.url()).href;
  await page.goto("about:blank");
  await page.goto(link);
  await expect(page.getByRole("article")).toContainText("echo second");

  await daemon.call("interaction/resolve", { sessionId, interactionId, decision: "approve" });
  await pushAndTap(page, context, message);
  await expect(composer(page)).toBeVisible();
  await expect(page).toHaveURL(new RegExp(`#/session/${sessionId}$`));

  await daemon.stop();
  await page.reload();
  await expect(page.getByText("Tailscale is on if you use it")).toBeVisible();
});

test("the Machines page leads from no address to a code for the phone", async ({ page, daemon, open }) => {
  await open();
  await openSettings(page, "Machines");
  await button(page, "Add a phone").click();
  await page.getByRole("radio", { name: /^Under a domain/ }).check();
  await expect(button(page, "Get a certificate")).toBeDisabled();
  await page.getByRole("checkbox", { name: /^Accept/ }).check();
  await inspect(page, "phone-domain");
  await page.getByRole("radio", { name: /^Through Tailscale/ }).check();
  await button(page, "Use Tailscale").click();
  await expect(page.getByRole("alert")).toContainText("install Tailscale");
  await inspect(page, "phone-tailscale");

  symlinkSync(
    resolve(import.meta.dirname, "../../e2e/doubles/tailscaletest/tailscale.sh"),
    join(daemon.bin, "tailscale"),
  );
  await button(page, "Use Tailscale").click();
  await button(page, "Show the code").click();
  await expect(page.getByRole("img", { name: "The link as a QR code" })).toBeVisible();
  await inspect(page, "phone-code");
  await button(page, "Copy the link").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toMatch(
    /^https:\/\/laptop\.tail1234\.ts\.net\/#invite=/,
  );
  await button(page, "Done").click();
  await page.setViewportSize(narrow);
  await page.getByText("https://laptop.tail1234.ts.net").scrollIntoViewIfNeeded();
  await inspect(page, "phone-section");
});

test.describe("on a phone", () => {
  test.use({ viewport: narrow, hasTouch: true, isMobile: true });

  // This daemon has no session, so it sends nothing to the endpoint.
  test("pushes are offered, turned on, changed and turned off", async ({ page, daemon }) => {
    // The browser's own subscription would ask its maker's push service.
    await page.addInitScript(() => {
      const p256dh = "BCVxsr7N_eNgVRqvHtD0zTZsEc6-VV-JvLexhqUzORcxaOzi6-AYWXvTBHm4bjyPjs7Vd8pZGH6SRpkNtoIAiw4";
      const subscription = {
        endpoint: "https://push.example/1",
        toJSON: () => ({ keys: { p256dh, auth: "BTBZMqHH6r4Tts7J_aSIgg" } }),
        unsubscribe: async () => localStorage.removeItem("subscribed"),
      };
      Object.assign(globalThis.PushManager?.prototype ?? {}, {
        getSubscription: async () => (localStorage.getItem("subscribed") ? subscription : null),
        async subscribe({ applicationServerKey }: { applicationServerKey: Uint8Array }) {
          if (applicationServerKey.length !== 65) throw new Error("That is no P-256 key.");
          localStorage.setItem("subscribed", "yes");
          return subscription;
        },
      });
    });
    const devices = async () => (await daemon.call("phone/get", {})).devices;
    await page.goto(await daemon.call("ticket/create", {}).then(({ url }) => url.replace("127.0.0.1", "localhost")));
    await expect(page.getByRole("link", { name: /^Get a push/ })).toBeVisible();
    await inspect(page, "push-offer");
    await page.getByRole("link", { name: /^Get a push/ }).click();
    await button(page, "Turn on pushes").click();
    await page.getByRole("checkbox", { name: /^Hide details/ }).click();
    await expect.poll(devices).toMatchObject([{ host: "push.example", settings: { hideDetails: true } }]);
    await inspect(page, "push-on");
    await button(page, "Turn off").click();
    await expect.poll(devices).toEqual([]);

    await button(page, "Turn on pushes").click();
    await expect(page.getByText("Pushes are on")).toBeVisible();
    await page.evaluate(() => localStorage.removeItem("subscribed"));
    await page.reload();
    await expect.poll(devices, "one that the browser has dropped").toEqual([]);
  });

  test("an iPhone's credential goes from Safari to the app on its Home Screen", async ({ page, open }) => {
    await page.addInitScript(() => {
      Reflect.deleteProperty(window, "PushManager");
      Object.assign(navigator, { standalone: false });
      const match = matchMedia.bind(window);
      window.matchMedia = (query) => match(query === "(display-mode: standalone)" ? "all" : query);
    });
    await open();
    await page.goto(new URL("#/notifications", page.url()).href);
    await button(page, "Copy the key").click();
    await inspect(page, "push-home-screen");
    const key = await page.evaluate(() => navigator.clipboard.readText());

    await page.evaluate(() => localStorage.clear());
    await page.reload();
    await page.getByLabel("Key or invite link").fill(` ${key} `);
    await inspect(page, "push-key");
    await button(page, "Let me in").click();
    await expect(page.locator("header")).toBeVisible();
  });
});

test("a window holds pushes back only while somebody is at it", async ({ page, open }) => {
  const said: boolean[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => {
      if (String(payload).includes("push/looking")) said.push(JSON.parse(String(payload)).params.looking);
    }),
  );
  await page.clock.install();
  await open();
  await expect.poll(() => said.at(-1)).toBe(true);
  await page.clock.setSystemTime(Date.now() + 10 * 60_000);
  await page.evaluate(() => dispatchEvent(new Event("visibilitychange")));
  await expect.poll(() => said.at(-1)).toBe(false);
  await page.mouse.move(300, 300);
  await expect.poll(() => said.at(-1)).toBe(true);
});
