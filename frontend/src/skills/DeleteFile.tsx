import { useHub, useMachine } from "../hub/context";
import { addressOf } from "../hub/hub";
import { ask } from "../shell/navigation";
import { Button } from "../ui/Button";
import { tilde } from "../ui/format";
import type { FileProps } from "./EditFile";

/** The button that erases a skill or a template, after a yes. */
export function DeleteFile({ name, file, workspace }: FileProps) {
  const hub = useHub();
  const at = useMachine();
  const folder = /skills[\\/][^\\/]+[\\/]skill\.md$/i.test(file) ? ", and so is all else in its folder" : "";
  const confirm = () =>
    ask({
      title: `Delete ${name}?`,
      consequence: `The file ${tilde(file, at?.homeDir)} is erased${folder}. This cannot be undone.`,
      action: "Delete",
      run: () => hub.call("library/delete", { machine: addressOf(at), workspace: workspace || undefined, file }),
    });
  return (
    <Button look="quiet" small aria-label={`Delete ${name}`} onClick={confirm}>
      Delete
    </Button>
  );
}
