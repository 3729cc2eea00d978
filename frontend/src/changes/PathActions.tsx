import { SquareArrowOutUpRight } from "lucide-react";
import { useMachine } from "../hub/context";
import { useOverview } from "../hub/hubs";
import { native } from "../native";
import { IconButton } from "../ui/Button";
import { CopyButton } from "../ui/CopyButton";
import { complain } from "../ui/toasts";

const absolute = /^(\/|\\\\|[a-z]:[/\\])/i;

function resolve(folder: string | undefined, path: string) {
  if (!folder || absolute.test(path)) return path;
  return folder.startsWith("/") ? `${folder}/${path}` : `${folder}/${path}`.replaceAll("/", "\\");
}

/** Copies a file's whole path, and opens it if it is on the computer that shows the window. */
export function PathActions({ folder, path, gone }: { folder?: string; path: string; gone?: boolean }) {
  const machineId = useMachine()?.id;
  const here = useOverview(({ places }) => places.some(({ here, machine }) => here && machine.id === machineId));
  const bindings = here && !gone ? native() : undefined;
  const whole = resolve(folder, path);
  return (
    <>
      {bindings && (
        <IconButton
          icon={SquareArrowOutUpRight}
          label="Open in editor"
          onClick={() => bindings.OpenInEditor(whole).catch(complain)}
        />
      )}
      <CopyButton text={whole} label="Copy path" />
    </>
  );
}
