import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "@playwright/test";
import type { Daemon } from "./daemon";
import { button, card, composer, decide, expect, inspect, test, transcript } from "./fixtures";
import { repository } from "./repository";

const region = (page: Page, name: string) => page.getByRole("region", { name, exact: true });
const sidebar = (page: Page) => page.getByRole("navigation", { name: "Sessions" });
const refocus = (page: Page) => page.evaluate(() => dispatchEvent(new Event("focus")));

/** An agent's purpose and its prompts are its script. */
function staff(daemon: Daemon, agents: object[], gates: object[]) {
  const rows = agents.map((row) => ({ agent: "scripted", ...row }));
  daemon.put("shop/.switchboard/agents.json", JSON.stringify({ agents: rows }));
  daemon.put("shop/.switchboard/gates.json", JSON.stringify({ gates }));
}

async function newRun(page: Page) {
  await button(page, "New team run").click();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/shop");
}

// What a failed gate prints reaches the writer, which takes it as its script.
const tests = `echo checking the totals; until [ -e ~/go ]; do sleep 0.1; done
test -e cart.js || { echo 'write cart.js half'; exit 1; }
test -e total.js || { echo 'write total.js export const total = 0;'; exit 1; }`;
const flow = `description: Write, check and review a change
steps:
  - {name: write, worker: writer, prompt: "usage"}
  - {name: checks, parallel: [{name: tests}, {name: notes}], on: {fail: {goto: write, budget: 1}}}
  - name: review
    worker: reviewer
    prompt: |
      mcp ask_peer {"peer": "writer", "message": "say It was fixed at 240px."}
      run true
      mcp report_outcome {"outcome": "approve"}
    outcomes: [approve, revise]
    on: {revise: {goto: write, budget: 2}}
  - {name: ship, kind: approval, prompt: "Ship it?\\nThe reviewer says **{{steps.review.outcome}}**."}
`;

test("a workflow goes from the dialog, through a stop and a spent budget, to its end", async ({
  page,
  daemon,
  open,
}) => {
  test.slow();
  const { put } = repository(daemon);
  await open();
  await newRun(page);
  await button(page, "Write an example team").click();
  await expect(page.getByRole("radio", { name: "review" })).toBeChecked();
  put(".switchboard/gates.json", '{"gates": [{}]}');
  await button(page, "Check again").click();
  await expect(page.getByRole("alert")).toContainText(/gates\.json.*row 1.*Correct the file/);

  put("test.sh", tests);
  put(".switchboard/workflows/flow.yaml", flow);
  put(".switchboard/workflows/review.yaml", "steps: [{name: nobody}]");
  staff(
    daemon,
    [{ name: "writer", mode: "auto" }, { name: "reviewer" }],
    [
      { name: "tests", command: ["sh", "test.sh"], timeout: "2m" },
      { name: "notes", artifacts: ["notes.md"] },
    ],
  );
  await refocus(page);
  await page.getByRole("radio", { name: "review This workflow has a fault" }).check();
  await expect(page.getByRole("alert")).toContainText("nobody");
  await page.getByRole("radio", { name: /^flow/ }).check();
  await page.getByRole("textbox", { name: "Task" }).fill("Make the total wrap");
  await inspect(page, "team-new");
  await button(page, "Start run").click();

  await expect(card(page, "Trust this gate?")).toContainText("sh test.sh");
  await expect(card(page, "Allow this mode?")).toContainText("Auto mode");
  await expect(button(page, "Always allow…").or(composer(page)).or(button(page, "Tree"))).toHaveCount(0);
  await inspect(page, "team-roster");
  await decide(page, "Approve all 2");

  const attempts = region(page, "Attempts");
  await expect(attempts).toContainText("checking the totals");
  await button(page, "Stop").click();
  await expect(attempts.getByRole("button", { name: /^gate tests.*stopped/ })).toBeVisible();
  daemon.put("go", "");
  await button(page, "Resume").click();

  await expect(card(page, "Answer this question")).toContainText("past its budget of 1");
  await page.getByRole("radio", { name: "Try again" }).check();
  await decide(page, "Send answer");
  await expect(card(page, "Run this command?")).toContainText("reviewer in Make the total wrap");
  await expect(region(page, "Steps")).toContainText("fail goes back to writeover its budget of 1");
  await attempts.getByRole("button", { name: /^gate tests.*total\.js.*stale fail/ }).click();
  await attempts.getByRole("button", { name: "reviewer asks writer" }).click();
  await expect(attempts.locator(".prose")).toContainText("It was fixed at 240px.");
  await expect(attempts.getByText("exit status 1", { exact: true })).toBeVisible();
  await inspect(page, "team-workflow");
  await region(page, "Members").getByRole("link", { name: "reviewer" }).click();
  await decide(page, "Approve");
  await page.getByRole("main").getByRole("link", { name: "Make the total wrap" }).click();

  await page.setViewportSize({ width: 390, height: 800 });
  await expect(card(page, "Let the run go on?").locator("strong")).toHaveText("approve");
  await inspect(page, "team-phone");
  await page.setViewportSize({ width: 1320, height: 860 });
  put("late.js", "added");
  await page.getByRole("link", { name: /^Inbox/ }).click();
  await expect(page.getByText("The files have changed since they passed notes, tests.")).toBeVisible();
  await inspect(page, "team-stale-request");
  rmSync(join(daemon.workspace, "late.js"));
  await page.goBack();
  await expect(region(page, "Steps")).toBeVisible();
  await decide(page, "Approve");
  await expect(region(page, "How it ended")).toContainText(/has completed.*tests \(2 times\).*retrospectives\/\d+-/);
  await expect(region(page, "Changed since the run began")).toContainText("export const total");
  await expect(region(page, "Steps")).not.toContainText("stale");
  put("total.js", "changed");
  await refocus(page);
  await expect(region(page, "Steps")).toContainText("stale");
  await inspect(page, "team-ended");
  await button(page, "Transcript").click();
  await expect(transcript(page)).toContainText("ship: approve");
});

test("a mix is compared and one result applied, on a machine that then leaves", async ({
  page,
  daemon,
  server,
  open,
}) => {
  test.slow();
  const { read } = repository(server);
  staff(
    server,
    [
      {
        name: "careful",
        mode: "auto",
        purpose: "\nwrite notes.md Totals must wrap.\\nDone.\\n\nusage",
      },
      { name: "hasty", purpose: "\nwrite notes.md Gone.\\n" },
    ],
    [{ name: "kept", command: ["git", "grep", "Totals"] }, { name: "idle" }],
  );
  await server.join(daemon);
  await open();
  await button(page, "New team run").click();
  await page.getByRole("radio", { name: "buildbox" }).check();
  await page.getByRole("textbox", { name: "Folder" }).fill("~/shop");
  for (const name of [/^careful/, /^hasty/, /^kept/]) await page.getByRole("checkbox", { name }).check();
  await expect(page.getByRole("dialog")).toContainText("nothing to run");
  await page.getByRole("textbox", { name: "Task" }).fill("Finish the note");
  await inspect(page, "team-new-mix");
  await button(page, "Start run").click();
  await decide(page, "Approve all 2");
  await expect(card(page, "Apply this edit?")).toBeVisible();
  await page.keyboard.press("i");
  await expect(page.getByRole("button", { name: /hasty in Finish the note/ })).toBeVisible();
  await decide(page, "Approve");
  await sidebar(page).getByRole("link", { name: "Finish the note" }).click();

  const [careful, hasty] = [card(page, "careful"), card(page, "hasty")];
  await expect(region(page, "How it ended")).toContainText("has completed");
  await expect(careful).toContainText(/\$0\.18.*You said.*keptpass.*Done\./);
  await expect(hasty).toContainText(/You said.*keptfail.*Gone\./);
  await button(careful, "Apply…").click();
  await button(page, "Apply").click();
  await expect(careful).toContainText("Applied");
  expect(read("notes.md")).toBe("Totals must wrap.\nDone.\n");
  await inspect(page, "team-mix");
  await button(hasty, "Apply…").click();
  await expect(page.getByRole("dialog")).toContainText("It has not passed kept.");
  await button(page, "Apply").click();
  await expect(page.getByRole("alert")).toContainText("Nothing was changed");
  await button(page, "Cancel").click();

  await server.stop();
  await expect(button(hasty, "Apply…")).toBeDisabled();
  await page.reload();
  await page.setViewportSize({ width: 390, height: 800 });
  await expect(region(page, "Run")).toContainText("This is the last that was heard");
  await expect(careful).toContainText("You said");
  await inspect(page, "team-offline");
});

test("a workflow in a worktree is committed and merged from its page", async ({ page, daemon, open }) => {
  const { git, put } = repository(daemon);
  staff(daemon, [{ name: "writer", mode: "ask" }], []);
  put(".switchboard/workflows/flow.yaml", 'steps: [{name: write, worker: writer, prompt: "write total.js 0"}]');
  const task = { workspace: daemon.workspace, workflow: "flow", task: "say total", worktree: true };
  const { session } = await daemon.call("team/start", task);
  await open();
  await page.goto(new URL(`#/session/${session?.id}`, page.url()).href);
  await decide(page, "Approve");
  await expect(button(page, "Stop")).toBeHidden();
  await expect(page.getByText(/Workflow flow .* switchboard\//)).toBeVisible();

  const dialog = page.getByRole("dialog");
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Commit…" }).click();
  await expect(dialog.getByRole("textbox")).not.toBeEmpty();
  await dialog.getByRole("textbox").fill("Add the total");
  await button(dialog, "Commit").click();
  await expect(dialog).toBeHidden();
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Merge the branch…" }).click();
  await button(dialog, "Merge").click();
  await expect.poll(() => git("diff", "--name-only", "origin/main", "main")).toBe("total.js");

  const id = session?.id ?? "";
  put("total.js", "1");
  git("commit", "-m", "Raise the total", "total.js");
  writeFileSync(join(session?.workspace ?? "", "total.js"), "2");
  await daemon.call("git/commit", { sessionId: id, message: "Double the total", all: true });
  await button(page, "Session actions").click();
  await page.getByRole("menuitem", { name: "Merge the branch…" }).click();
  await button(dialog, "Merge").click();
  await button(dialog, "Hand to the agent").click();
  const { run } = await daemon.call("team/get", { sessionId: id });
  await expect(page).toHaveURL(new RegExp(`#/session/${run.members.writer}$`));
  await expect(page.getByText("Your branch conflicts with the branch").first()).toBeVisible();
});

test("the members of a mix that its budget has stopped are not shown at work", async ({ page, daemon, open }) => {
  repository(daemon);
  daemon.configure({ budget: { cost: 1 } });
  await daemon.call("config/reload", {});
  staff(daemon, [{ name: "costly", purpose: "\nspent 1.2\nwait" }], []);
  await open();
  await newRun(page);
  await page.getByRole("checkbox", { name: /^costly/ }).check();
  await page.getByRole("textbox", { name: "Task" }).fill("Finish the note");
  await button(page, "Start run").click();
  await expect(card(page, "Raise the budget and continue?")).toBeVisible();
  await expect(card(page, "costly")).toContainText("It was stopped before it ended.");
  await inspect(page, "team-mix-budget");
});
