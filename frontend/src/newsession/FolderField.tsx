import { CornerLeftUp, Folder, FolderOpen } from "lucide-react";
import { type ReactNode, useDeferredValue, useState } from "react";
import { useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { native } from "../native";
import { Button } from "../ui/Button";
import { tilde } from "../ui/format";
import { complain } from "../ui/toasts";

interface Props {
  value: string;
  /** Whether a profile allows no other folder. */
  fixed?: boolean;
  recent?: string[];
  home?: string;
  /** Whether the machine is this computer, whose folders a native picker can show. */
  here: boolean;
  onChange(path: string): void;
  /** Stands opposite the label. */
  children?: ReactNode;
}

export function FolderField({ value, fixed, recent = [], home, here, onChange, children }: Props) {
  const [browsing, setBrowsing] = useState(false);
  const choose = (path: string) => onChange(tilde(path, home));
  const bindings = here ? native() : undefined;

  function browse() {
    if (!bindings) return setBrowsing(!browsing);
    bindings.PickFolder(value.replace(/^~/, () => home ?? "")).then((path) => path && choose(path), complain);
  }

  return (
    <div className="space-y-2">
      <div className="flex items-center gap-3">
        <label htmlFor="folder" className="font-medium">
          Folder
        </label>
        {children}
      </div>
      <div className="flex gap-2">
        <input
          id="folder"
          required
          readOnly={fixed}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          placeholder="~/projects/shop"
          className="field font-mono text-[12.5px] read-only:bg-sunk"
          value={value}
          onChange={({ target }) => onChange(target.value)}
        />
        <Button disabled={fixed} aria-expanded={bindings ? undefined : browsing} onClick={browse}>
          <FolderOpen /> Browse
        </Button>
      </div>
      {fixed ? (
        <p className="text-xs text-dim">The profile allows no other folder.</p>
      ) : browsing ? (
        <Browser path={value} onChoose={choose} />
      ) : (
        recent.length > 0 && (
          <div className="flex flex-wrap items-center gap-1.5 text-xs text-dim">
            Recent
            {recent.map((path) => (
              <button
                key={path}
                type="button"
                title={path}
                className="max-w-56 truncate rounded-full bg-sel px-2.5 py-1 text-text hover:bg-line"
                onClick={() => choose(path)}
              >
                {tilde(path, home)}
              </button>
            ))}
          </div>
        )
      )}
    </div>
  );
}

/** The folders inside the one in the field, listed by its machine, where no native picker can show them. */
function Browser({ path, onChoose }: { path: string; onChoose(path: string): void }) {
  const owner = useMachine();
  const machine = addressOf(owner);
  const typed = useDeferredValue(path.trim());
  const { value, error } = useCall("workspace/browse", { machine, path: typed || undefined });
  const parent = value?.parent;
  return (
    <section aria-label="Folders" className="h-48 overflow-y-auto rounded-md border p-1">
      {error && <p className="px-2.5 py-1.5 text-dim">{error}</p>}
      {(parent || error) && (
        <button type="button" className="row text-dim" onClick={() => onChoose(parent ?? "")}>
          <CornerLeftUp /> {parent ? "Up one folder" : "Start from the top"}
        </button>
      )}
      {value && !typed && (
        <button type="button" className="row" onClick={() => onChoose(value.path)}>
          <FolderOpen className="text-dim" />
          <span className="truncate">Use {tilde(value.path, owner?.homeDir)}</span>
        </button>
      )}
      {value?.folders.map((name) => (
        <button
          key={name}
          type="button"
          className="row"
          onClick={() => onChoose(`${value.path.replace(/[/\\]$/, "")}/${name}`)}
        >
          <Folder className="text-dim" />
          <span className="truncate">{name}</span>
        </button>
      ))}
      {value?.folders.length === 0 && <p className="px-2.5 py-1.5 text-dim">No folders inside this one.</p>}
      {value?.roots && (
        <div className="mt-1 border-t pt-1">
          <p className="px-2.5 py-1 text-xs text-dim">This machine allows only</p>
          {value.roots.map((root) => (
            <button key={root} type="button" className="row" onClick={() => onChoose(root)}>
              <Folder className="text-dim" />
              <span className="truncate">{tilde(root, owner?.homeDir)}</span>
            </button>
          ))}
        </div>
      )}
      {value?.more && (
        <p className="px-2.5 py-1.5 text-dim">
          These are {value.folders.length} of {value.total}. Type the path to reach another.
        </p>
      )}
    </section>
  );
}
