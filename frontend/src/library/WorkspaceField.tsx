import { useState } from "react";
import { useMachine } from "../hub/context";
import { tilde } from "../ui/format";
import { Select } from "../ui/Select";
import { useWorkspaces } from "./workspaces";

/** No absolute path is spelled so. */
const another = "…";

interface Props {
  label: string;
  /** What it is called to choose no workspace, if one may. */
  none?: string;
  value: string;
  onChange(path: string): void;
}

/** A folder that sessions have used, or one that is typed. */
export function WorkspaceField({ label, none, value, onChange }: Props) {
  const home = useMachine()?.homeDir;
  const options: Record<string, string> = {
    ...(none && { "": none }),
    ...Object.fromEntries(useWorkspaces().map((path) => [path, tilde(path, home)])),
    [another]: "Another folder…",
  };
  const [typing, setTyping] = useState(!(value in options));
  function choose(path: string) {
    setTyping(path === another);
    onChange(path === another ? "" : path);
  }
  return (
    <div className="min-w-0 space-y-2">
      <Select label={label} value={typing ? another : value} options={options} onChange={choose} />
      {typing && (
        <input
          aria-label="Folder"
          required
          autoCapitalize="off"
          spellCheck={false}
          placeholder="~/projects/shop"
          className="field h-[34px] font-mono text-[12.5px]"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
      )}
    </div>
  );
}
