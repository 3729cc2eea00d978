import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Machine } from "../src/protocol.gen";
import {
  button,
  card,
  composer,
  decide,
  expect,
  give,
  groupByMachine,
  inspect,
  openSettings,
  png,
  reply,
  send,
  test,
  transcript,
} from "./fixtures";

test("a machine is invited from the Machines page, runs a session, and is forgotten", async ({
  page,
  server,
  open,
}) => {
  await open();
  await openSettings(page, "Machines");
  await button(page, "Invite").click();
  const dialog = page.getByRole("dialog");
  await dialog.getByLabel("Listen on").fill("127.0.0.1:0");
  await inspect(page, "listen");
  await button(dialog, "Start listening").click();
  await button(dialog, "Make a link").click();
  const [, link = ""] = (await dialog.getByText("switchboard join").innerText()).split("'");
  await button(dialog, "Done").click();
  mkdirSync(join(server.workspace, "api"));
  await server.call("link/join", { link, allowDirs: [server.workspace] });

  const machine = page.getByRole("region", { name: "Machines of laptop" }).getByRole("listitem", { name: "buildbox" });
  for (const [agent, state] of Object.entries({ scripted: "Logged in", stranger: "Not logged in" })) {
    await button(machine.getByRole("listitem", { name: agent }), "Check").click();
    await expect(machine.getByRole("listitem", { name: agent })).toContainText(state);
  }
  await expect(machine).toContainText(/Online · only in ~\/shop · version .* · round trip/);
  await inspect(page, "machines");

  await groupByMachine(page);
  await button(page.getByRole("navigation"), "New session").click();
  await dialog.getByRole("radio", { name: "buildbox" }).check();
  for (const name of ["Browse", "api"]) await button(dialog, name).click();
  await expect(dialog.getByRole("textbox", { name: "Folder" })).toHaveValue("~/shop/api");
  await inspect(page, "new-session-elsewhere");
  await button(dialog, "Start session").click();
  await give(page, "drop", "overflow.png", await png(page, 800, 600));
  await expect(button(page, "Remove overflow.png")).toBeVisible();
  await send(page, "run echo > made");
  await expect(reply(page, "image image/png 800x600")).toBeVisible();
  await expect(card(page, "Run this command?")).toContainText("on buildbox · ~/shop/api");
  await decide(page, "Approve");
  await expect(transcript(page)).toContainText("approved by you");
  await expect.poll(() => server.has("api/made")).toBe(true);

  const session = page.url();
  await page.goBack();
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(machine).toContainText("1 session");
  await inspect(page, "machines-narrow");
  await button(machine, "Forget").click();
  await inspect(page, "forget");
  await button(dialog, "Forget").click();
  await expect(machine).toHaveCount(0);
  await page.goto(session);
  await expect(page.getByRole("heading", { name: "This session is not here" })).toBeVisible();
});

test("an offline machine is readable but not answerable, and a draft waits for it", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  await open(await server.session("Orders index", "say So far\nrun echo > made"));
  await expect(button(page, "Approve")).toBeEnabled();
  await server.stop("SIGKILL");

  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("buildbox offline");
  await page.reload();
  await expect(reply(page, "So far")).toBeVisible();
  await expect(page.getByRole("region", { name: "Needs you" })).toContainText("buildbox offline");
  await expect(card(page, "Run this command?")).toContainText("buildbox is offline");
  await expect(button(page, "Approve")).toBeDisabled();
  await composer(page).fill("still here");
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("nothing was sent");
  await inspect(page, "offline");
  await page.getByRole("link", { name: "Inbox 1" }).click();
  await expect(page.getByRole("list", { name: "Waiting for you" })).toContainText("offline");
  await inspect(page, "offline-inbox");
  await page.goBack();

  await server.start();
  await expect(transcript(page)).toContainText("withdrawn");
  await expect(composer(page)).toHaveValue("still here");
  await composer(page).press("Enter");
  await expect(reply(page, "You said: still here")).toHaveCount(1);
});

test("an open transcript is replaced when its machine is restored from a backup", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await server.join(daemon);
  const sessionId = await server.session("Restored", "say Before the backup");
  await open(sessionId);
  await expect(reply(page, "Before the backup")).toBeVisible();
  await server.stop();
  const restore = server.backUp();
  await server.start();
  await server.call("turn/start", { sessionId, text: "say After the backup" });
  await expect(reply(page, "After the backup")).toBeVisible();
  await server.stop();
  restore();
  await server.start();

  await expect(page.getByRole("link", { name: "Settings with a notice" })).toBeVisible();
  await server.call("turn/start", { sessionId, text: "say Another history" });
  await expect(transcript(page).locator(".prose p")).toHaveText(["Before the backup", "Another history"]);
  await openSettings(page, "Machines");
  await expect(page.getByText("restored from a backup")).toBeVisible();
  await inspect(page, "notice");
  await button(page, "Dismiss").click();
  await expect(page.getByText("restored from a backup")).toHaveCount(0);
});

test("this machine joins a hub by a pasted link, within some folders, leaves, and is restarted, renamed and stopped", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Join laptop to a hub" }).click();
  await page.getByLabel("Invite link").fill(` ${await server.invite({ role: "machine" })}\n`);
  await page.getByLabel("Allowed folders").fill("~/shop");
  await inspect(page, "join");
  await button(page, "Join").click();
  const joined = page.getByRole("listitem", { name: "buildbox" });
  await expect(joined).toContainText(/Online.*only ~\/shop/);
  await server.stop();
  await expect(joined).toContainText("Offline");
  await button(joined, "Leave").click();
  await button(page.getByRole("dialog"), "Leave").click();
  await expect(page.getByText("buildbox could not be told")).toBeVisible();
  expect((await daemon.call("link/list", {})).hubs).toEqual([]);

  async function choose(name: string) {
    await button(page, "Machine actions").click();
    await page.getByRole("menuitem", { name }).click();
  }
  await choose("Restart the daemon on laptop");
  await button(page.getByRole("dialog"), "Restart").click();
  await expect.poll(() => daemon.log).toMatch(/msg=ready.*msg=ready/s);
  await choose("Rename laptop");
  await page.getByRole("textbox", { name: "Name" }).fill("desk");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("region", { name: "Machines of desk" })).toBeVisible();
  await choose("Stop the daemon on desk");
  await button(page.getByRole("dialog"), "Stop").click();
  await groupByMachine(page);
  await expect(page.getByRole("navigation").getByRole("region", { name: "desk" })).toContainText("unreachable");
});

test("a hub with no machine of its own says what to do, keeps rules, and offers the first that joins", async ({
  page,
  daemon,
  server,
  open,
}) => {
  await page.routeWebSocket(/\/ws\b/, (socket) => {
    const others = (key: string, value: Machine[]) =>
      key === "machines" ? value.filter(({ local }) => !local) : value;
    socket.connectToServer().onMessage((message) => socket.send(JSON.stringify(JSON.parse(String(message), others))));
  });
  const link = (name: string) => page.getByRole("link", { name, exact: true });
  await open();
  await link("Rules").click();
  await expect(button(page, "Add a rule")).toBeVisible();
  for (const name of ["Inbox", "Library", "Agents", "Models"]) {
    await (name === "Agents" ? openSettings(page, name) : link(name).click());
    await expect(page.getByRole("heading", { name, exact: true })).toBeVisible();
    await expect(page.getByRole("heading", { name: "No machine has joined yet" })).toBeVisible();
  }
  await button(page, "Go to machines").click();
  await expect(button(page.getByRole("region", { name: "Machines of laptop" }), "Invite")).toBeVisible();

  server.configure({ profiles: { careful: { max_mode: "ask" } } });
  await server.call("config/reload", {});
  await server.join(daemon);
  await button(page, "Invite").click();
  await page.getByRole("radio", { name: "Operator" }).check();
  await expect(page.getByRole("dialog").getByLabel("Profile")).toContainText("careful");
  await page.keyboard.press("Escape");
  await link("Agents").click();
  await expect(page.getByRole("heading", { name: "Agents on buildbox" })).toBeVisible();
  await button(page, "New session").click();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/shop");
  await button(page, "Start session").click();
  await expect(page.getByRole("region", { name: "shop" }).getByRole("link")).toHaveCount(1);
});

test("listening again offers the address that it had", async ({ page, daemon, open }) => {
  await daemon.call("hub/listen", { listen: "127.0.0.1:0" });
  await daemon.call("hub/listen", {});
  await open();
  await page.keyboard.press("ControlOrMeta+k");
  await page.getByRole("option", { name: "Change where laptop listens" }).click();
  await expect(page.getByLabel("Listen on")).toHaveValue(/^127\.0\.0\.1:/);
});
