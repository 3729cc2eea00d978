import { useState } from "react";
import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { useCall } from "../hub/useCall";
import { Button } from "../ui/Button";
import { Dialog } from "../ui/Dialog";
import { FileEditor } from "../ui/FileEditor";
import { tilde } from "../ui/format";

export interface FileProps {
  name: string;
  file: string;
  /** The one for which it was listed, or "". */
  workspace: string;
}

/** The button that opens a skill or a template. */
export function EditFile(props: FileProps) {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button small aria-label={`Edit ${props.name}`} onClick={() => setOpen(true)}>
        Edit
      </Button>
      {open && <Editor {...props} onClose={() => setOpen(false)} />}
    </>
  );
}

function Editor({ name, file, workspace, onClose }: FileProps & { onClose(): void }) {
  const hub = useHub();
  const at = useMachine();
  const params = { machine: addressOf(at), workspace: workspace || undefined, file };
  const text = useCall("library/read", params);
  return (
    <Dialog title={`Edit ${name}`} wide onClose={onClose}>
      <div className="w-[680px] max-w-full wrap-anywhere">
        <FileEditor
          label={tilde(file, at?.homeDir)}
          rows={16}
          autoFocus
          slot={{ name: `file ${at?.id} ${file}` }}
          file={text}
          onSave={(edit) => hub.call("library/edit", { ...params, ...edit }).then(onClose)}
        />
      </div>
    </Dialog>
  );
}
