import { Plus } from "lucide-react";
import { useState } from "react";
import { ask } from "../shell/navigation";
import { Button } from "../ui/Button";
import { EntryDialog, type EntryKind, useEntries } from "./EntryDialog";
import { useSave, useSetting } from "./useConfig";

export function AddEntry({ kind }: { kind: EntryKind }) {
  const [open, setOpen] = useState(false);
  const may = useSetting(kind.key)?.change === "freely";
  return (
    <>
      {may && (
        <Button onClick={() => setOpen(true)}>
          <Plus /> Add {kind.noun}
        </Button>
      )}
      {open && <EntryDialog kind={kind} onClose={() => setOpen(false)} />}
    </>
  );
}

export function ChangeEntry({ kind, name }: { kind: EntryKind; name: string }) {
  const save = useSave();
  const entry = useEntries(kind)[name];
  const [open, setOpen] = useState(false);
  const may = useSetting(kind.key)?.change === "freely";
  const remove = () =>
    ask({
      title: `Remove ${name}?`,
      consequence: `It is deleted from config.yaml. ${kind.removal}`,
      action: "Remove",
      run: () => save(`${kind.key}.${name}`, undefined, entry),
    });
  return (
    <>
      {may && (
        <span className="flex gap-1">
          <Button look="quiet" small aria-label={`Remove ${name}`} onClick={remove}>
            Remove
          </Button>
          <Button small aria-label={`Change ${name}`} onClick={() => setOpen(true)}>
            Change
          </Button>
        </span>
      )}
      {open && <EntryDialog kind={kind} name={name} onClose={() => setOpen(false)} />}
    </>
  );
}
