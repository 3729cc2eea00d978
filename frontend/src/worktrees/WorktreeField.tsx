import { type ReactNode, useState } from "react";
import { useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { recall, remember } from "../storage";
import { Choice } from "../ui/Form";
import { tilde } from "../ui/format";
import { Select } from "../ui/Select";
import { useDebounced } from "../ui/useDebounced";
import { Preparation } from "./Preparation";

export interface Wanted {
  worktree: boolean;
  /** Absent until one is chosen. An empty one is what the folder has checked out. */
  base?: string;
}

/**
 * A new session's choice, which starts as the last that was made for its folder. That goes by the
 * folder as it is typed, so that it holds even if the form is sent before the machine has described it.
 */
export function useWanted(workspace: string) {
  const machine = useMachine();
  const key = `worktree.${machine?.id}.${tilde(workspace.trim().replace(/(?<=.)[/\\]+$/, ""), machine?.homeDir)}`;
  const [made, setMade] = useState<{ key: string; wanted: Wanted }>();
  function choose(wanted: Wanted) {
    setMade({ key, wanted });
    remember(key, wanted.worktree || undefined);
  }
  const wanted: Wanted = made?.key === key ? made.wanted : { worktree: recall(key) === true };
  return [wanted, choose] as const;
}

interface Props {
  label: string;
  workspace: string;
  value: Wanted;
  /** What an empty base stands for, if that is not what the folder has checked out. */
  usualBase?: string;
  onChange(value: Wanted): void;
  /** Further choices, shown while a worktree is wanted. */
  children?: ReactNode;
}

/** Offers a worktree where the folder's repository has a branch to begin from. */
export function WorktreeField({ label, workspace: typed, value, usualBase, onChange, children }: Props) {
  const { worktree, base } = value;
  const machine = addressOf(useMachine());
  const workspace = useDebounced(typed.trim());
  const { value: state } = useCall("workspace/state", { machine, workspace }, { enabled: Boolean(workspace) });
  const branches = state?.branches ?? [];
  if (!worktree && branches.length === 0) return null;

  const usual = usualBase ?? state?.branch;
  const others = [...new Set([...branches, ...(base ? [base] : [])])].filter((name) => name !== usual);
  const options = Object.fromEntries([["", usual ?? "What is checked out"], ...others.map((name) => [name, name])]);
  return (
    <div className="space-y-2">
      <div className={`grid items-end gap-3 ${worktree ? "md:grid-cols-[3fr_2fr]" : ""}`}>
        <Choice label={label} checked={worktree} onChange={(worktree) => onChange({ worktree })}>
          {state && branches.length === 0
            ? "This needs a git repository with a commit."
            : "A checkout and a branch apart from yours."}
        </Choice>
        {worktree && (
          <Select
            label="Starting from"
            value={base && others.includes(base) ? base : ""}
            options={options}
            onChange={(base) => onChange({ worktree, base })}
          />
        )}
      </div>
      {worktree && children}
      {worktree && branches.length > 0 && <Preparation workspace={workspace} />}
    </div>
  );
}
