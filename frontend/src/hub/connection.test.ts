import { expect, test, vi } from "vitest";
import { Connection, type Link } from "./connection";
import type { Locate } from "./endpoint";
import { kindOf } from "./errors";
import { endpoint, FakeSocket, fakeNetwork, pass } from "./testing";

fakeNetwork();

async function dial(locate: Locate = async () => endpoint, renewable = false) {
  const states: Link["state"][] = [];
  const connection = new Connection(locate, (link) => states.push(link.state), renewable);
  await connection.connect();
  return { connection, states };
}

async function connected() {
  const dialled = await dial();
  await FakeSocket.latest.accept();
  return { ...dialled, socket: FakeSocket.latest };
}

async function expectDialAfter(pause: number) {
  const before = FakeSocket.dialled.length;
  await pass(pause - 1);
  expect(FakeSocket.dialled).toHaveLength(before);
  await pass(1);
  expect(FakeSocket.dialled).toHaveLength(before + 1);
}

test("nothing is sent until the hub has accepted the token", async () => {
  const { connection, states } = await dial();
  const socket = FakeSocket.latest;
  socket.onopen?.();
  expect(socket.sent("initialize")).toEqual([{ token: "secret", protocol: 1 }]);
  expect(await connection.call("rule/list", {}).catch(kindOf)).toBe("machine_offline");

  await socket.answer("initialize", {});
  expect(states).toEqual(["open"]);
  expect(socket.sent("rule/list")).toEqual([]);
});

test("each call gets its own answer or error, in whatever order they come", async () => {
  const { connection, socket } = await connected();
  const rules = connection.call("rule/list", {});
  const devices = connection.call("device/list", {}).catch((error) => error);
  await socket.fail("device/list", "forbidden", "ask an admin");
  await socket.answer("rule/list", { rules: [] });
  expect(await rules).toEqual({ rules: [] });
  expect(await devices).toMatchObject({ kind: "forbidden", message: "ask an admin" });
});

test("a call in flight when the socket drops has an unknown outcome, and is not sent again", async () => {
  const { connection, socket, states } = await connected();
  const inFlight = connection.call("git/push", { sessionId: "s" }).catch(kindOf);
  await socket.drop();
  expect(await inFlight).toBe("outcome_unknown");
  expect(await connection.call("git/push", { sessionId: "s" }).catch(kindOf)).toBe("machine_offline");

  await expectDialAfter(250);
  await FakeSocket.latest.accept();
  expect(FakeSocket.latest.sent("git/push")).toEqual([]);
  expect(states).toEqual(["open", "connecting", "open"]);
});

test("the pause between attempts doubles up to five seconds, and starts over after a success", async () => {
  await dial();
  for (const pause of [250, 500, 1000, 2000, 4000, 5000, 5000]) {
    await FakeSocket.latest.drop();
    await expectDialAfter(pause);
  }
  await FakeSocket.latest.accept();
  await FakeSocket.latest.drop();
  await expectDialAfter(250);
});

test("the hub is looked for again before each attempt", async () => {
  const moved = { url: "ws://127.0.0.1:2/ws", token: "newer" };
  const locate = vi.fn<Locate>().mockRejectedValueOnce(new Error("not running")).mockResolvedValue(moved);
  const { states } = await dial(locate);
  await expectDialAfter(250);
  await FakeSocket.latest.accept();
  expect(FakeSocket.latest.url).toBe(`${moved.url}?pieces`);
  expect(FakeSocket.latest.sent("initialize")).toEqual([{ token: "newer", protocol: 1 }]);
  expect(states).toEqual(["connecting", "open"]);
});

test("a socket that never opens is given up after ten seconds", async () => {
  await dial();
  const socket = FakeSocket.latest;
  await expectDialAfter(10_000 + 250);
  expect(socket.closed).toBe(true);
});

test("a socket stays while its pings are answered, and is replaced once it falls silent", async () => {
  const { socket, states } = await connected();
  for (let beat = 0; beat < 5; beat++) {
    await pass(10_000);
    await socket.answer("hub/ping", { time: new Date().toISOString() });
  }
  expect(states).toEqual(["open"]);
  await expectDialAfter(10_000 + 15_000 + 250);
  expect(socket.closed).toBe(true);
});

test("a check finds a dead socket in three seconds, and cuts a pause short", async () => {
  const { connection, states } = await connected();
  connection.check();
  await pass(3000);
  expect(states).toEqual(["open", "connecting"]);

  connection.check();
  await pass();
  expect(FakeSocket.dialled).toHaveLength(2);
  await pass(1000);
  expect(FakeSocket.dialled).toHaveLength(2);
});

test.each([
  { renewable: false, dials: 1 },
  { renewable: true, dials: 2 },
])("a refused token ends the attempts, and a check retries if renewable is $renewable", async (want) => {
  const { connection, states } = await dial(undefined, want.renewable);
  FakeSocket.latest.onopen?.();
  await FakeSocket.latest.fail("initialize", "unauthorized");
  await pass(60_000);
  expect(states).toEqual(["refused"]);
  expect(FakeSocket.dialled).toHaveLength(1);

  connection.check();
  await pass();
  expect(FakeSocket.dialled).toHaveLength(want.dials);
});

test("a listener hears its own notification across a reconnection, and nothing from the old socket", async () => {
  const { connection, socket } = await connected();
  const heard: unknown[] = [];
  const stop = connection.on("hub/changed", ({ unread }) => heard.push(unread));
  await socket.notify("hub/changed", { unread: 1 });
  await socket.notify("session/appended", { events: [] });
  connection.reset();
  await socket.notify("hub/changed", { unread: 2 });

  await expectDialAfter(250);
  await FakeSocket.latest.accept();
  await FakeSocket.latest.notify("hub/changed", { unread: 3 });
  stop();
  await FakeSocket.latest.notify("hub/changed", { unread: 4 });
  expect(heard).toEqual([1, 3]);
});

test("a closed connection fails its calls and never dials again", async () => {
  const { connection, socket } = await connected();
  const inFlight = connection.call("rule/list", {}).catch(kindOf);
  connection.close();
  expect(await inFlight).toBe("outcome_unknown");
  await pass(60_000);
  expect(socket.closed).toBe(true);
  expect(FakeSocket.dialled).toHaveLength(1);
});

test("the clock's offset follows the hub's time, but not the network's jitter", async () => {
  const { connection, socket } = await connected();
  for (const ahead of [60_000, 60_400]) {
    await pass(10_000);
    await socket.answer("hub/ping", { time: new Date(Date.now() + ahead).toISOString() });
    expect(connection.clockOffset).toBe(60_000);
  }
});
