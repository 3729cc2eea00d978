import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

const onPath = (name: string) =>
  (process.env.PATH ?? "")
    .split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

/** Chromium without its own windows, which takes less time for each test. */
export const light = { executablePath: onPath("chromium-headless-shell") };

/** All of Chromium, for a test of notifications. */
export const whole = { executablePath: onPath("chromium") };
