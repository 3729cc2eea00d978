import { defineConfig } from "@playwright/test";
import { light } from "./e2e/browsers";

/** The main paths through the window, which `make test` runs. */
const main = /\/(story|screens|inbox|finish|composer|connection|sandbox)\.spec\.ts$/;

export default defineConfig({
  testDir: "e2e",
  projects: [
    { name: "main", testMatch: main },
    { name: "rest", testIgnore: main },
  ],
  fullyParallel: true,
  forbidOnly: true,
  // One more than two cores need, since a test often waits for a card to settle or a socket to come back.
  workers: 3,
  timeout: 120_000,
  expect: { timeout: 20_000 },
  reporter: "list",
  use: {
    actionTimeout: 30_000,
    launchOptions: light,
    viewport: { width: 1320, height: 860 },
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
  },
});
