import type { ThemedToken } from "shiki/core";
import { nextTask } from "./nextTask";

export interface Job {
  id: number;
  code: string;
  language: string;
}

export interface Outcome {
  id: number;
  /** Absent when the language is not known. */
  tokens?: ThemedToken[];
}

// A grammar can take hundreds of milliseconds to compile, so it runs in a worker, started on first use.
let worker: Worker | undefined;
let lastId = 0;
const waiting = new Map<number, (tokens: Outcome["tokens"]) => void>();

function askWorker(code: string, language: string) {
  if (!worker) {
    worker = new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
    worker.onmessage = ({ data }: MessageEvent<Outcome>) => {
      waiting.get(data.id)?.(data.tokens);
      waiting.delete(data.id);
    };
  }
  const id = ++lastId;
  worker.postMessage({ id, code, language } satisfies Job);
  return new Promise<Outcome["tokens"]>((resolve) => waiting.set(id, resolve));
}

let latest: Promise<unknown> = Promise.resolve();

/** Colors one piece of code at a time: answers that came together would be drawn in one long task. */
export function highlight(code: string, language: string) {
  const tokens = latest.then(() => askWorker(code, language));
  latest = tokens.then(nextTask);
  return tokens;
}
