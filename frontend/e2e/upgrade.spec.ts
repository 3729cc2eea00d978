import { readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { program } from "./daemon";
import { button, decide, expect, inspect, openSettings, test } from "./fixtures";

/** Puts a copy of the program in place, as a package manager would, with another stamp of the same length. */
function install(path: string, built: string, major: number) {
  const version = built.replace(/^\d/, String(major));
  writeFileSync(`${path}.new`, readFileSync(program, "latin1").replaceAll(built, version), {
    encoding: "latin1",
    mode: 0o700,
  });
  renameSync(`${path}.new`, path);
  return version;
}

test("a service is installed with a join, and removed on the Machines page", async ({ page, daemon, server, open }) => {
  const service = page.getByRole("region", { name: "Service" });
  const dialog = page.getByRole("dialog");
  await open();
  await openSettings(page, "Machines");
  await expect(service).toContainText("systemd cannot be reached");
  await expect(button(service, "Install")).toBeHidden();

  // A service that does not start leaves the daemon to restart in place.
  for (const name of ["systemctl", "loginctl"])
    writeFileSync(join(daemon.bin, name), '#!/bin/sh\n[ "$2" != start ] && [ "$2" != enable-linger ]', { mode: 0o700 });
  await button(page, "Join a hub").click();
  await dialog.getByLabel("Invite link").fill(await server.invite({ role: "machine" }));
  await dialog.getByLabel("Stay online across logouts and reboots").check();
  await inspect(page, "join-with-service");
  await button(dialog, "Join").click();
  await expect(page.getByText("Lingering could not be enabled")).toBeVisible();
  await expect.poll(() => daemon.log).toMatch(/msg=ready.*msg=ready/s);
  await expect(service).toContainText("Installed.");

  await expect(async () => {
    if (await dialog.isHidden()) await button(service, "Remove").click();
    await button(dialog, "Remove").click({ timeout: 2000 });
    await expect(dialog).toBeHidden({ timeout: 2000 });
  }).toPass();
  await button(service, "Install").click();
  await button(dialog, "Install").click();
  await expect.poll(() => daemon.log).toMatch(/msg=ready.*msg=ready.*msg=ready/s);
  await expect(service).toContainText("Installed.");
  await inspect(page, "service");
});

test("an older daemon is restarted when asked, and only once it is idle", async ({ page, daemon, open }) => {
  const running = async () => (await daemon.call("hub/status", {})).version;
  const built = await running();
  const path = join(daemon.home, "switchboard");
  const older = install(path, built, 7);
  await daemon.stop();
  await daemon.start(path);
  await daemon.session("Busy", "run echo done > done.txt");
  const newer = install(path, built, 8);

  await open();
  const offer = page.getByText(`Version ${newer} is installed, and the daemon is still ${older}.`);
  await expect(offer).toBeVisible();
  await inspect(page, "upgrade");
  await button(page, "Not now").click();
  await expect(offer).toBeHidden();
  await page.reload();
  await button(page, "Restart when idle").click();
  await button(page, "Don’t restart").click();
  await expect(offer).toBeVisible();
  expect((await daemon.call("hub/checkRestart", {})).pending).toBe(false);

  await button(page, "Restart when idle").click();
  const waiting = page.getByText(`The daemon restarts as version ${newer}`);
  await expect(waiting).toBeVisible();
  expect(await running()).toBe(older);
  await decide(page, "Approve");
  await expect.poll(() => daemon.log).toContain(`msg=ready version=${newer}`);
  await expect(page.getByText("Reconnecting…")).toBeHidden();
  await expect(waiting.or(offer)).toBeHidden();
  expect((await daemon.call("turn/list", {})).turns.map(({ status }) => status)).toEqual(["completed"]);
});
