import { Blank, Part } from "../ui/Part";
import { AddEntry, ChangeEntry } from "./EntryButtons";
import { type EntryKind, useEntries } from "./EntryDialog";
import type { Entry, EntryField } from "./entryFields";
import { useConfig } from "./useConfig";

const command = { key: "command", label: "Command", kind: "lines" } as const;
const eachLine = "The program, and then each argument on a line of its own.";
const env: EntryField = { key: "env", label: "Variables", kind: "pairs", example: "NAME=value" };

const agents: EntryKind = {
  key: "agents",
  noun: "an agent",
  removal: "A preset goes back to its usual command. Sessions of any other agent cannot go on without it.",
  fields: [
    { ...command, example: "node\n/opt/agent.js", hint: `${eachLine} Under a preset’s name it may be empty.` },
    env,
    {
      key: "mode",
      label: "Cautious mode",
      kind: "text",
      hint: "The agent’s own mode in which it asks first, if its name does not tell.",
    },
  ],
};

const servers: EntryKind = {
  key: "mcp_servers",
  noun: "an MCP server",
  removal: "The built-in agent no longer has its tools.",
  fields: [
    { ...command, example: "npx\n-y\nsome-mcp-server", hint: eachLine },
    env,
    { key: "url", label: "URL", kind: "text", example: "https://example.com/mcp", hint: "In place of a command." },
    { key: "headers", label: "Headers", kind: "pairs", example: "Authorization=Bearer TOKEN" },
  ],
};

/** The programs that config.yaml has the machine start. */
export function Programs() {
  const config = useConfig().value;
  if (!config) return null;
  if (!config.mayWrite)
    return (
      <Blank>Further agents and MCP servers are set up by an admin on the machine itself, never through a hub.</Blank>
    );
  return (
    <>
      <Entries
        kind={agents}
        title="Your own agents"
        about="Any program that speaks ACP, or another command or variables for a preset."
      />
      <Entries
        kind={servers}
        title="MCP servers"
        about="Further tools for the built-in agent. The other agents use their own."
      />
    </>
  );
}

function Entries({ kind, title, about }: { kind: EntryKind; title: string; about: string }) {
  const entries = Object.entries(useEntries(kind));
  return (
    <Part title={title} about={about} action={<AddEntry kind={kind} />}>
      <ul className="box divide-y empty:hidden">
        {entries.map(([name, entry]) => (
          <li key={name} className="flex flex-wrap items-center justify-end gap-x-3 gap-y-1 px-4 py-2.5">
            <div className="min-w-0 flex-1 basis-48 wrap-anywhere">
              <p className="font-medium">{name}</p>
              <p className="text-xs text-dim">{describe(entry ?? {})}</p>
            </div>
            <ChangeEntry kind={kind} name={name} />
          </li>
        ))}
      </ul>
    </Part>
  );
}

/** It leaves out arguments, paths of addresses and values, where a secret may be. */
function describe({ command, url, preset, env }: Entry) {
  const facts = [
    preset && `an account of ${preset}`,
    Array.isArray(command) && command[0],
    url && URL.canParse(String(url)) && new URL(String(url)).host,
    env && `sets ${Object.keys(env).join(", ")}`,
  ];
  return facts.filter(Boolean).join(" · ");
}
