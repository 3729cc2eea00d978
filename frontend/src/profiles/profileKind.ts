import { modes } from "../session/modes";
import type { EntryKind } from "../settings/EntryDialog";

const loosest = { "": "Any", ...Object.fromEntries(modes.map(({ id, name }) => [id, name])) };
const builtinOnly = "Only the built-in agent can be held to this.";

export const profileKind: EntryKind = {
  key: "profiles",
  noun: "a profile",
  removal: "Sessions, devices and hubs that are under it can start no turn here until it is defined again.",
  fields: [
    { key: "max_mode", label: "Loosest mode", kind: "choice", options: loosest },
    { key: "workspace", label: "Only in this folder", kind: "text", example: "~/shop" },
    {
      key: "allowed_tools",
      label: "Only these tools",
      kind: "lines",
      example: "read\ngrep",
      hint: `One to a line, or [] for none. ${builtinOnly}`,
    },
    { key: "disabled_tools", label: "Never these tools", kind: "lines", hint: `One to a line. ${builtinOnly}` },
    {
      key: "sandbox",
      label: "Only in a sandbox",
      kind: "switch",
      usual: false,
      hint: "In every mode, which rules out Yolo.",
    },
    {
      key: "budget",
      label: "The most that each session may spend",
      kind: "pairs",
      numbers: true,
      example: "cost=5\ntokens=2000000\ntime=2h",
      hint: "Any of the three, one to a line.",
    },
    { key: "attachments", label: "Allow images and files", kind: "switch", usual: true },
    { key: "plugin_commands", label: "Allow plugins’ commands", kind: "switch", usual: true },
    { key: "memory", label: "Allow memory", kind: "switch", usual: true },
    { key: "persona", label: "Label", kind: "text", example: "Reviewer", hint: "Shown on its sessions." },
    { key: "context", label: "What the agent is told with each prompt", kind: "prose" },
  ],
};
