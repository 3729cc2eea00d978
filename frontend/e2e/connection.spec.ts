import { button, card, composer, expect, inspect, interpose, reply, send, test, transcript } from "./fixtures";

test("a ticket is good once, and a browser without one is told how to get in", async ({ page, browser, daemon }) => {
  const { url } = await daemon.call("ticket/create", {});
  await page.goto(url);
  await expect(page.getByRole("heading", { name: "Welcome" })).toBeVisible();
  expect(page.url()).not.toContain("ticket");

  const stranger = await browser.newContext();
  const other = await stranger.newPage();
  await other.goto(url);
  await expect(other.getByText("This link has been used already")).toBeVisible();
  await inspect(other, "spent-link");
  await other.reload();
  await expect(other.getByText("This browser has not been let in yet")).toBeVisible();
  await stranger.close();
});

test("a stream that is cut again and again ends with the exact text", async ({ page, daemon, open }) => {
  const wire = await interpose(page);
  await open(await daemon.session("Stream"));
  await send(page, "stream 600 5");
  for (const word of ["w50 ", "w200 ", "w400 "]) {
    await expect(reply(page, word)).toBeVisible();
    await wire.sockets.at(-1)?.close();
  }
  await expect(reply(page, "w0")).toHaveText(Array.from({ length: 600 }, (_, at) => `w${at}`).join(" "));
});

test("a prompt whose answer was lost runs once, whether the page repeats it or a person does", async ({
  page,
  daemon,
  open,
}) => {
  const wire = await interpose(page);
  const sessionId = await daemon.session("Retry");
  await open(sessionId);
  const turns = async () => (await daemon.call("turn/list", { sessionId })).turns.length;
  wire.lose = () => true;
  await composer(page).fill("repeated");
  await composer(page).press("Enter");
  await expect.poll(turns).toBe(1);
  wire.lose = () => false;
  await wire.sockets.at(-1)?.close();
  await expect(composer(page)).toHaveValue("");
  expect(await turns()).toBe(1);

  wire.lose = () => true;
  await composer(page).fill("only once");
  await composer(page).press("Enter");
  await expect.poll(turns).toBe(2);
  const dead = wire.sockets.length;
  wire.lose = () => wire.sockets.length === dead;
  await page.reload();
  await expect(composer(page)).toHaveValue("only once");
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("");
  await expect(reply(page, "You said: only once")).toHaveCount(1);
  expect(await turns()).toBe(2);
});

test("a prompt whose answer was lost is not repeated once it has been edited", async ({ page, daemon, open }) => {
  const wire = await interpose(page);
  const sessionId = await daemon.session("Retry");
  await open(sessionId);
  wire.lose = () => true;
  await composer(page).fill("wrong");
  await composer(page).press("Enter");
  await expect.poll(async () => (await daemon.call("turn/list", { sessionId })).turns.length).toBe(1);
  await composer(page).fill("right");
  wire.lose = () => false;
  await wire.sockets.at(-1)?.close();
  await expect(page.getByRole("alert")).toContainText("may have arrived as it was before your edit");
  await expect(composer(page)).toHaveValue("right");
});

for (const { by, wake, wait } of [
  { by: "the heartbeat", wake: false, wait: 25_000 },
  { by: "the check on waking", wake: true, wait: 3_000 },
]) {
  test(`a connection that has gone silent is found by ${by}`, async ({ page, daemon, open }) => {
    await page.clock.install();
    const wire = await interpose(page);
    await open();
    wire.lose = () => wire.sockets.length === 1;
    await daemon.session("Missed");
    if (wake) await page.evaluate(() => dispatchEvent(new Event("online")));
    await page.clock.runFor(wait);
    await expect(page.getByRole("link", { name: /^Missed/ })).toBeVisible();
  });
}

test("the page outlasts a crash of the daemon, and shows what was interrupted", async ({ page, daemon, open }) => {
  await open(await daemon.session("Crash", "say So far\nrun echo > made"));
  await expect(card(page, "Run this command?")).toBeVisible();
  await daemon.stop("SIGKILL");
  await expect(page.getByText("Reconnecting…")).toBeVisible();
  await expect(button(page, "Approve")).toBeDisabled();
  await composer(page).fill("still here");
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("Not connected");

  await inspect(page, "reconnecting");

  await daemon.start();
  await expect(transcript(page)).toContainText("withdrawn");
  await expect(reply(page, "So far")).toHaveCount(1);
  await composer(page).press("Enter");
  await expect(reply(page, "You said: still here")).toBeVisible();
});
