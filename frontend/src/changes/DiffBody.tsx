import type { ComponentProps } from "react";
import { Picture } from "../files/Picture";
import { useCall } from "../hub/useCall";
import type { ChangedFile, DiffParams } from "../protocol.gen";
import { Problem } from "../ui/Problem";
import { Busy } from "../ui/Status";
import { DiffView } from "./DiffView";
import { useSides } from "./useSides";

type Props = Pick<ComponentProps<typeof DiffView>, "ref" | "sideBySide" | "commenting" | "onDiscard"> & {
  /** The list that the file is in. */
  of: Omit<DiffParams, "path" | "oldPath">;
  file: ChangedFile;
};

/** What a change did to a file: its lines, or the picture before and after. It fills a flex column. */
export function DiffBody({ of, file, ...view }: Props) {
  const which = { ...of, path: file.path, oldPath: file.oldPath };
  const { value: patch, error, reload } = useCall("changes/diff", which, { enabled: !file.unrecorded });
  const { before, after } = useSides(which, file);
  const say = (text: string) => <p className="m-auto p-4 text-center text-dim">{text}</p>;

  if (file.unrecorded)
    return say("No snapshot holds this, because it is too large, unreadable or not this checkout’s.");
  if (error) {
    return (
      <div className="p-3">
        <Problem message={error} retry={reload} />
      </div>
    );
  }
  if (!patch) {
    return (
      <div className="m-auto">
        <Busy>Reading the diff…</Busy>
      </div>
    );
  }
  if (before?.image || after?.image) {
    return (
      <div className="flex min-h-0 items-start gap-4 overflow-y-auto p-4">
        {before && <Picture content={before} name="Before" />}
        {after && <Picture content={after} name="After" />}
      </div>
    );
  }
  if (!/^(@@ |old mode )/m.test(patch.text)) {
    if (file.binary) return say("A binary file has no lines to show.");
    return say(file.oldPath ? "Only its name has changed." : "It has no lines to show.");
  }
  return (
    <>
      <DiffView path={file.path} patch={patch} before={before} after={after} {...view} />
      {patch.truncated && (
        <p className="shrink-0 border-t px-4 py-2 text-xs text-dim">Only the first 512 KiB of this diff are shown.</p>
      )}
    </>
  );
}
