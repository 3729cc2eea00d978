import type { Methods } from "../protocol.gen";

/** What a read is of: a method of the protocol, or blobs, which never change. */
export type Source = keyof Methods | "blob";

interface Freshness {
  /** The calls from this window after which the answer may differ. */
  after?: (keyof Methods)[];
  /** The milliseconds between reads while a visible page shows it. A costly read has none. */
  every?: number;
}

const memoryChanges: (keyof Methods)[] = [
  "memory/configure",
  "memory/add",
  "memory/forget",
  "memory/promote",
  "memory/relax",
  "memory/summarize",
];
const configChanges: (keyof Methods)[] = ["config/reload", "config/set", "config/setDefaultMode", "config/write"];
const modelChanges: (keyof Methods)[] = [
  "provider/save",
  "provider/remove",
  "model/refresh",
  "model/setDefault",
  "model/setWindow",
];
const skillChanges: (keyof Methods)[] = [
  "skill/save",
  "template/save",
  "library/edit",
  "library/delete",
  "workspace/trust",
];

/**
 * The answers that change with no word from the hub. Each is read again when the window gets the focus, and when
 * its hub or a machine comes back. Whatever is not listed is read once, which a draft or a preview relies on.
 */
export const freshness: Partial<Record<Source, Freshness>> = {
  "access/get": { every: 10_000, after: configChanges },
  "agent/list": { every: 5000, after: [...modelChanges, ...configChanges] },
  "audit/list": { every: 10_000 },
  "budget/get": { every: 5000, after: ["budget/set", ...configChanges] },
  "budget/today": { every: 5000, after: configChanges },
  "config/get": { every: 3000, after: configChanges },
  "config/read": { every: 3000, after: configChanges },
  "cost/get": { every: 60_000 },
  "device/list": { every: 3000, after: ["device/revoke", "machine/forget"] },
  "hub/status": { every: 3000, after: ["hub/listen", "phone/useTailscale", "phone/useDomain", "phone/turnOff"] },
  "invite/list": { every: 3000, after: ["invite/create", "invite/cancel", "device/revoke"] },
  "library/read": { every: 3000 },
  "link/list": { every: 3000, after: ["link/join", "link/leave", "link/setTerminals"] },
  "machine/list": { every: 3000 },
  "memory/list": { every: 10_000, after: memoryChanges },
  "phone/get": {
    every: 3000,
    after: ["phone/useTailscale", "phone/useDomain", "phone/turnOff", "phone/test", "device/revoke"],
  },
  "plugin/list": { every: 10_000, after: ["plugin/reload"] },
  "process/list": { every: 3000, after: ["process/stop", "script/start", "script/stop", "terminal/close"] },
  "process/log": { every: 2000 },
  "profile/list": { every: 5000, after: configChanges },
  // Asking for its models is what finds a provider's problem.
  "provider/list": { every: 5000, after: [...modelChanges, "model/list"] },
  // The session's home asks GitHub once a minute at most.
  "pull/get": { every: 20_000, after: ["pull/refresh", "pull/watch"] },
  "push/get": { every: 10_000, after: ["push/subscribe", "push/unsubscribe", "push/test"] },
  "sandbox/status": { every: 60_000 },
  "rule/list": { every: 5000, after: ["rule/add", "rule/addAll", "rule/remove"] },
  "schedule/list": { every: 3000, after: ["schedule/add", "schedule/update", "schedule/run", "schedule/remove"] },
  "script/list": { every: 3000, after: ["process/stop", "script/start", "script/stop", "worktree/init"] },
  "skill/list": { every: 5000, after: skillChanges },
  "terminal/list": { every: 2000, after: ["terminal/open", "terminal/close"] },
  "webhook/get": { every: 10_000, after: ["webhook/configure", "webhook/test"] },

  // These start programs, walk folders, ask a provider or read a long list, so none is on a timer.
  "audit/summary": { after: ["rule/add", "rule/addAll"] },
  "changes/list": { after: ["team/get", "changes/discard", "changes/undoDiscard"] },
  // A diff is as of the last list.
  "changes/diff": { after: ["changes/list"] },
  "command/list": { after: [...skillChanges, "plugin/reload"] },
  "git/status": { after: ["git/commit", "git/push", "git/merge"] },
  "model/list": { after: [...modelChanges, ...configChanges] },
  "plugin/footer": { after: ["plugin/reload"] },
  "service/status": { after: ["service/install", "service/uninstall"] },
  "session/list": {},
  "session/stats": {},
  "team/get": {},
  "team/list": { after: ["team/init"] },
  "turn/list": {},
  "workspace/browse": {},
  "workspace/read": { after: ["worktree/remove"] },
  "workspace/state": {},
  "worktree/config": { after: ["worktree/init"] },
  "worktree/list": { after: ["worktree/remove", "session/update"] },
};
