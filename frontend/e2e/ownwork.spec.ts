import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { scriptedAgent } from "./daemon";
import { button, card, decide, expect, inspect, openSettings, reply, test, transcript } from "./fixtures";

const claudeSays = (message: object) =>
  `notify _claude/sdkMessage ${JSON.stringify({ message: { type: "system", ...message } })}`;
const update = (update: object) => `notify session/update ${JSON.stringify({ update })}`;
const call = (toolCallId: string, fields: object) =>
  update({ sessionUpdate: "tool_call", toolCallId, title: toolCallId, ...fields });
const inSubagent = { _meta: { claudeCode: { parentToolUseId: "helper" } } };

test("a subagent's calls fold under it, and its card names it", async ({ page, daemon, open }) => {
  const asking = {
    kind: "execute",
    title: "x",
    rawInput: { command: "npm test", description: "Runs the unit tests" },
    ...inSubagent,
  };
  const script = [
    call("helper", { kind: "think", rawInput: { prompt: "Find out why the tests fail." } }),
    claudeSays({
      subtype: "task_started",
      task_type: "local_agent",
      tool_use_id: "helper",
      description: "Check the tests",
    }),
    call("one", { kind: "execute", status: "completed", rawInput: { command: "ls test" }, ...inSubagent }),
    `tool ${JSON.stringify(asking)}`,
    claudeSays({
      subtype: "task_notification",
      tool_use_id: "helper",
      status: "completed",
      summary: "All pass.",
      usage: { total_tokens: 12000 },
    }),
    "say They pass.",
  ];
  await open(await daemon.session("Delegating", script.join("\n")));
  const request = card(page, "Run this command?");
  await expect(request).toContainText("Asked by its subagent Check the tests");
  await expect(request).toContainText("scripted says: Runs the unit tests");
  await inspect(page, "subagent-card");
  await decide(page, "Approve");

  const group = transcript(page).getByRole("button", {
    name: /^Subagent Check the tests completed 2 calls · 12K tokens/,
  });
  const own = transcript(page).getByRole("button", { name: /^Ran ls test/ });
  await expect(group).toBeVisible();
  await expect(own).toHaveCount(0);
  await group.click();
  await expect(own).toBeVisible();
  await inspect(page, "subagent-group");
});

test("a timer is shown, and work that the agent begins can be stopped", async ({ page, daemon, open }) => {
  const response = { scheduledFor: Date.now() + 3_000_000 };
  const script = [
    call("wake", {
      status: "completed",
      rawInput: { reason: "Poll the deploy" },
      _meta: { claudeCode: { toolName: "ScheduleWakeup", toolResponse: response } },
    }),
    "once go sleep 60000",
    "say Waiting.",
  ];
  const sessionId = await daemon.session("Watching", script.join("\n"));
  await open(sessionId);
  const background = page.getByRole("list", { name: "In the background" });
  await expect(background).toContainText(/Poll the deploy\s*in \d+/);
  await expect(reply(page, "Waiting.")).toBeVisible();
  await inspect(page, "background");

  daemon.put("shop/go", "");
  await expect(transcript(page)).toContainText("scripted went on by itself");
  await page.getByRole("button", { name: /^Stop/ }).click();
  await expect(transcript(page)).toContainText("Stopped.");
  await daemon.call("session/close", { sessionId });
  await expect(transcript(page)).toContainText("This was ended together with the agent: the timer “Poll the deploy”");
  await expect(background).toHaveCount(0);
});

test("an account is added, and a held session goes on under it", async ({ page, daemon, open }) => {
  symlinkSync(scriptedAgent, join(daemon.bin, "claude-agent-acp"));
  const sessionId = await daemon.session("Limited", "limit", { agent: "claude" });
  await open();
  await openSettings(page, "Agents");
  await button(page, "Add an account").click();
  await inspect(page, "add-account");
  await button(page, "Add").click();
  await expect(page.getByRole("listitem", { name: "Claude Code (claude-work)" })).toBeVisible();
  await inspect(page, "accounts");

  await page
    .getByRole("navigation")
    .getByRole("link", { name: /^Limited/ })
    .click();
  await inspect(page, "held-accounts");
  await button(page, "Go on under claude-work").click();
  await expect(transcript(page)).toContainText("moved this session to the account claude-work");
  expect((await daemon.call("session/get", { sessionId })).session.agent).toBe("claude-work");
});
