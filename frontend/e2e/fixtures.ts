import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { test as base, expect, type Locator, type Page, type WebSocketRoute } from "@playwright/test";
import type Axe from "axe-core";
import { Daemon } from "./daemon";
import { Provider } from "./provider";

export { expect };

interface Fixtures {
  daemon: Daemon;
  /** A second daemon, which has not joined the first. */
  server: Daemon;
  provider: Provider;
  open(sessionId?: string): Promise<void>;
}

async function lend(daemon: Daemon, use: (daemon: Daemon) => Promise<void>) {
  try {
    await daemon.start();
    await use(daemon);
  } finally {
    await daemon.remove();
    await base.info().attach(`log of ${daemon.name}`, { body: daemon.log });
  }
}

export const test = base.extend<Fixtures>({
  daemon: async ({ context }, use) => {
    const errors: Error[] = [];
    context.on("weberror", (error) => errors.push(error.error()));
    await lend(new Daemon(), use);
    expect(errors).toEqual([]);
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  server: ({}, use) => lend(new Daemon("buildbox"), use),
  // biome-ignore lint/correctness/noEmptyPattern: as above
  provider: async ({}, use) => {
    const provider = new Provider();
    await provider.start();
    await use(provider);
    provider.stop();
  },
  open: ({ page, daemon }, use) =>
    use(async (sessionId) => {
      // A page that is open takes a new ticket by reloading itself, which nothing here could wait for.
      await page.goto("about:blank");
      await page.goto((await daemon.call("ticket/create", {})).url);
      await expect(page.locator("header")).toBeVisible();
      if (!sessionId) return;
      await page.goto(new URL(`#/session/${sessionId}`, page.url()).href);
      await expect(composer(page)).toBeVisible();
    }),
});

export const composer = (page: Page) => page.getByRole("textbox", { name: "Message" });
export const transcript = (page: Page) => page.getByRole("region", { name: "Transcript" });
export const card = (page: Page, name: string) => page.getByRole("article", { name });
export const button = (within: Page | Locator, name: string) => within.getByRole("button", { name, exact: true });

/** Goes to a section of the settings by way of the sidebar. */
export async function openSettings(page: Page, section: string) {
  await page
    .getByRole("navigation", { name: "Sessions" })
    .getByRole("link", { name: /^Settings/ })
    .click();
  await page.getByRole("navigation", { name: "Settings" }).getByRole("link", { name: section }).click();
}

export async function groupByMachine(page: Page) {
  await button(page, "By project").click();
  await page.getByRole("menuitemradio", { name: "By machine" }).click();
}

/** A choice in New session. */
export const choice = (page: Page, name: "Project" | "Agent" | "Mode") =>
  page.getByRole("dialog").getByRole("combobox", { name, exact: true });

/** A paragraph that the agent wrote, as opposed to the script that told it to. */
export const reply = (page: Page, text: string | RegExp) =>
  transcript(page).locator(".prose p").filter({ hasText: text });

export async function send(page: Page, text: string) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("");
}

/** Types a note in the field that has the focus, and sends it. */
export async function sendNote(page: Page, text: string) {
  await page.keyboard.type(text);
  await page.keyboard.press("ControlOrMeta+Enter");
}

/** Presses a card's button as a person would: again, if the card had only just moved. */
export async function decide(within: Page | Locator, name: string) {
  let pressed = false;
  await expect(async () => {
    // On a busy machine a press can take effect after its wait has ended.
    if (pressed && (await button(within, name).isHidden())) return;
    await expect(button(within, name)).toBeVisible({ timeout: 2000 });
    pressed = true;
    await button(within, name).click({ timeout: 2000 });
    await expect(button(within, name)).toBeHidden({ timeout: 1500 });
  }).toPass({ timeout: 20_000 });
}

/** A PNG of the given size, in base64. */
export const png = (page: Page, width: number, height: number) =>
  page.evaluate(
    (size) => {
      const canvas = Object.assign(document.createElement("canvas"), size);
      canvas.getContext("2d")?.fillRect(0, 0, size.width / 2, size.height / 2);
      return canvas.toDataURL().replace(/^.*,/, "");
    },
    { width, height },
  );

/** Drops or pastes a file, whose data is in base64. */
export async function give(
  page: Page,
  how: "drop" | "paste",
  name: string,
  data: string,
  type = "image/png",
  on = composer(page),
) {
  await on.evaluate(
    (field, { how, name, data, type }) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0))], name, { type }));
      const init = { bubbles: true, cancelable: true, dataTransfer: transfer, clipboardData: transfer };
      field.dispatchEvent(how === "drop" ? new DragEvent(how, init) : new ClipboardEvent(how, init));
    },
    { how, name, data, type },
  );
}

/** Stands between the page and the hub. While `lose` says so, a message from the hub does not arrive. */
export async function interpose(page: Page) {
  const wire = { lose: (_message: string) => false, sockets: [] as WebSocketRoute[], sent: [] as string[] };
  await page.routeWebSocket(/\/ws\b/, (socket) => {
    wire.sockets.push(socket);
    const hub = socket.connectToServer();
    socket.onMessage((message) => {
      wire.sent.push(String(message));
      hub.send(message);
    });
    hub.onMessage((message) => wire.lose(String(message)) || socket.send(message));
  });
  return wire;
}

declare global {
  interface Window {
    axe?: typeof Axe;
  }
}

// Compiling axe takes longer than a scan, so a page is given it once.
const axeSource = readFileSync(createRequire(import.meta.url).resolve("axe-core/axe.min.js"), "utf8");

/** Checks the screen with axe in both themes. With SCREENSHOTS set to a folder, also saves how it looks. */
export async function inspect(page: Page, name: string) {
  await expect(page.locator("button[aria-disabled=true]:visible")).toHaveCount(0);
  if (await page.evaluate(() => !window.axe)) await page.evaluate(`${axeSource};0`);
  for (const colorScheme of ["dark", "light"] as const) {
    await page.emulateMedia({ colorScheme });
    // A terminal hears of the theme in one frame, and is drawn in the next.
    await page.evaluate(async () => {
      for (let frame = 0; frame < 3 && document.querySelector(".xterm"); frame++)
        await new Promise(requestAnimationFrame);
    });
    if (process.env.SCREENSHOTS)
      await page.screenshot({ path: `${process.env.SCREENSHOTS}/${name}-${colorScheme}.png` });
    const violations = await page.evaluate(
      async (only) => {
        const results = await window.axe?.run({
          ...only,
          resultTypes: ["violations"],
          selectors: false,
          preload: false,
        });
        return results?.violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html}`));
      },
      colorScheme === "dark" ? { runOnly: ["color-contrast"] } : {},
    );
    expect.soft(violations, `${name}, ${colorScheme}`).toEqual([]);
  }
  expect(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth)).toBe(true);
}
