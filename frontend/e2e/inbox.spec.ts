import { button, card, composer, decide, expect, inspect, interpose, reply, send, test, transcript } from "./fixtures";

const command = "Run this command?";

test("the keyboard moves, rejects with a note, approves and opens", async ({ page, daemon, open }) => {
  await open();
  const items = page.getByRole("list", { name: "Waiting for you" }).getByRole("listitem");
  for (const [at, name] of ["first", "second", "third"].entries()) {
    await daemon.session(name, `run echo > ${name}`);
    await expect(items).toHaveCount(at + 1);
  }
  const press = async (key: string, on: string) => {
    await expect(button(card(page, command).filter({ hasText: on }), "Approve")).toBeEnabled();
    await page.keyboard.press(key);
  };

  await press("j", "first");
  await press("r", "second");
  await expect(page.getByRole("textbox", { name: "Note for the agent" })).toBeFocused();
  await page.keyboard.type("just take a backup");
  await page.keyboard.press("ControlOrMeta+Enter");
  await press("k", "third");
  await press("a", "first");
  await expect.poll(() => daemon.has("first")).toBe(true);
  await press("o", "third");
  await expect(page.getByRole("heading", { name: "third" })).toBeVisible();

  await page.getByRole("link", { name: /^second/ }).click();
  await expect(transcript(page)).toContainText("rejected by you");
  await expect(reply(page, "just take a backup")).toBeVisible();
  expect([daemon.has("second"), daemon.has("third")]).toEqual([false, false]);
});

test("a card takes no focus, and ignores input when it has just appeared or moved", async ({ page, daemon, open }) => {
  const sessionId = await daemon.session("Careful");
  await open(sessionId);
  const clickedAtOnce = page.evaluate(
    () =>
      new Promise<void>((resolve) => {
        new MutationObserver((_, observer) => {
          const approve = [...document.querySelectorAll("button")].find((b) => b.textContent === "Approve");
          if (!approve) return;
          observer.disconnect();
          approve.click();
          resolve();
        }).observe(document.body, { childList: true, subtree: true });
      }),
  );
  await send(page, "run echo > made");
  await clickedAtOnce;

  const approve = button(page, "Approve");
  await expect(approve).toBeEnabled();
  await page.keyboard.type("a rather long a");
  await expect(composer(page)).toHaveValue("a rather long a");

  await approve.evaluate((element: HTMLElement) => {
    element.closest("article")?.style.setProperty("margin-top", "40px");
    element.click();
  });
  await expect(approve).toBeEnabled();
  expect((await daemon.call("interaction/list", {})).interactions).toHaveLength(1);
});

test("parallel approvals survive a reload, and approve all names only those shown", async ({ page, daemon, open }) => {
  const wire = await interpose(page);
  const sessionId = await daemon.session("Parallel", "parallel 3");
  await open(sessionId);
  await page.reload();
  await expect(button(page, "Approve all 3")).toBeVisible();
  const { interactions } = await daemon.call("interaction/list", {});
  expect(new Set(interactions.map(({ id }) => id)).size).toBe(3);
  await inspect(page, "parallel");
  await decide(page, "Approve all 3");
  await expect(transcript(page).getByText("approved by you")).toHaveCount(3);
  const sent = wire.sent.filter((message) => message.includes("resolveAll"));
  expect(sent.map((message) => JSON.parse(message).params.interactionIds)).toEqual([interactions.map(({ id }) => id)]);
});

test("answering a request that was decided elsewhere says so", async ({ page, daemon, open }) => {
  const wire = await interpose(page);
  const sessionId = await daemon.session("Raced", "run echo > made");
  await open();
  await expect(button(page, "Approve")).toBeEnabled();
  wire.lose = (message) => message.includes("hub/changed");
  await daemon.call("interaction/resolveAll", { sessionId, decision: "reject" });
  await button(page, "Approve").click();
  await expect(page.getByText(/Your answer was not used.*rejected/)).toBeVisible();
  expect(daemon.has("made")).toBe(false);
});

test("a long request is approved only once all of it shows, hidden characters included", async ({
  page,
  daemon,
  open,
}) => {
  await page.route("**/blobs/*", (route) => route.abort());
  await daemon.session("Long", `run : ${"x".repeat(20_000)}; echo the\u202Eend`);
  await open();
  await expect(card(page, command)).toContainText("cannot be approved until all of it has loaded");
  await expect(button(page, "Approve")).toBeDisabled();
  await page.unrouteAll();
  await button(page, "Try again").click();
  await expect(card(page, command)).toContainText("echo theU+202Eend");
  await expect(button(page, "Approve")).toBeEnabled();
});

test("a request of an unknown kind gets a card that names its arguments", async ({ page, daemon, open }) => {
  const rawInput = { author: { name: "Jo" }, labels: ["bug", "p1"], repository: "shop/api" };
  await daemon.session("Generic", `tool ${JSON.stringify({ kind: "other", title: "Create an issue", rawInput })}`);
  await open();
  const generic = card(page, "Allow this?");
  await expect(generic).toContainText("Create an issue");
  await expect(generic.getByRole("definition")).toContainText(["Jo", "bug", "p1", "shop/api"]);
  await expect(generic).not.toContainText("{");
  await inspect(page, "generic");
});

test("a request that nobody answers expires", async ({ page, daemon, open }) => {
  await open(await daemon.session("Hurried", "run echo > made", { approvalTimeout: "1s" }));
  await expect(transcript(page)).toContainText("expired unanswered");
  await expect(card(page, command)).toBeHidden();
});

test("a file with Windows line ends is approved without a mark on every line", async ({ page, daemon, open }) => {
  const content = [{ type: "diff", path: "a.txt", oldText: "one\r\ntwo\r\n", newText: "one\r\nthree\r\n" }];
  await daemon.session("Windows", `tool ${JSON.stringify({ kind: "edit", title: "Edit a.txt", content })}`);
  await open();
  await expect(card(page, "Apply this edit?")).toContainText("three");
  await expect(card(page, "Apply this edit?")).not.toContainText("U+000D");
});
