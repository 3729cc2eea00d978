import type { Page } from "@playwright/test";
import { button, expect, inspect, interpose, test } from "./fixtures";

const visit = (page: Page, route: string) => page.goto(new URL(`#/${route}`, page.url()).href);
const rule = (page: Page, name: string) => page.getByRole("listitem", { name });

test("the Rules page follows the command line, and keeps what is being typed", async ({ page, daemon, open }) => {
  await open();
  await visit(page, "rules");
  await expect(page.getByText("There are none yet")).toBeVisible();

  const added = await daemon.call("rule/add", { action: "allow", command: ["go", "test"], scope: {} });
  await expect(rule(page, "allow go test")).toBeVisible();

  await button(page, "Add a rule").click();
  const field = page.getByRole("dialog").getByRole("textbox").first();
  await field.fill("npm run li");
  await daemon.call("rule/remove", { ruleId: added.rule.id });
  await expect(page.getByText("There are none yet")).toBeVisible();
  await expect(field).toHaveValue("npm run li");
  await expect(field).toBeFocused();
  await inspect(page, "fresh-rules");
});

test("the Memory page follows the command line", async ({ page, daemon, open }) => {
  await open();
  await visit(page, "memory");
  await expect(page.getByText("Memory is off")).toBeVisible();

  await daemon.call("memory/configure", { enabled: true });
  await daemon.call("memory/add", { text: "Indent with tabs", layer: "core" });
  await expect(page.getByText("Indent with tabs")).toBeVisible();
  await inspect(page, "fresh-memory");
});

test("with no timer running, a page is read again on focus and after a reconnection", async ({
  page,
  daemon,
  open,
}) => {
  const wire = await interpose(page);
  // Timers of a second or more are the polls and the heartbeat.
  await page.addInitScript(() => {
    const start = window.setInterval;
    const setInterval = (run: () => void, every: number) => (every < 1000 ? start(run, every) : 0);
    Object.assign(window, { setInterval });
  });
  await open();
  await visit(page, "rules");
  await expect(page.getByText("There are none yet")).toBeVisible();

  await daemon.call("rule/add", { action: "allow", command: ["go", "test"], scope: {} });
  await page.evaluate(() => dispatchEvent(new Event("focus")));
  await expect(rule(page, "allow go test")).toBeVisible();

  await daemon.call("rule/add", { action: "allow", command: ["go", "vet"], scope: {} });
  await wire.sockets.at(-1)?.close();
  await expect(rule(page, "allow go vet")).toBeVisible();
});

test("the Rules page of one machine never shows another's rules", async ({ page, daemon, server, open }) => {
  await server.call("rule/add", { action: "allow", command: ["make", "deploy"], scope: {} });
  await server.join(daemon);
  const { machines } = await daemon.call("machine/list", {});
  const own = machines.find(({ local }) => local);
  const joined = machines.find(({ local }) => !local);
  const wire = await interpose(page);
  await open();
  await visit(page, `rules/${joined?.id}`);
  await expect(rule(page, "allow make deploy")).toBeVisible();

  wire.lose = (message) => message.includes('"rules":');
  await visit(page, `rules/${own?.id}`);
  const rules = page.getByRole("region", { name: "One policy for every agent" });
  await expect(rules.getByText("Loading…")).toBeVisible();
  await expect(rule(page, "allow make deploy")).toBeHidden();
});
