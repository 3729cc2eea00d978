import { type KeyboardEvent, useRef, useState } from "react";
import type { ChangesResult, Session } from "../protocol.gen";
import type { Stepper } from "./DiffView";
import { FileDiff } from "./FileDiff";
import { FileList, Totals } from "./FileList";
import { useViewed } from "./viewed";

interface Props {
  session: Session;
  turnId?: string;
  inner?: string;
  changes: ChangesResult;
  running: boolean;
}

/** A list of changed files beside the diff of one. While the focus is in it, single keys move through them. */
export function FileBrowser({ changes, ...shown }: Props) {
  const { files } = changes;
  const [chosen, setChosen] = useState<string>();
  const file = files.length === 1 ? files[0] : files.find(({ path }) => path === chosen);
  const viewed = useViewed(shown.session.id);
  const diff = useRef<Stepper>(null);

  function onKeyDown(event: KeyboardEvent<HTMLElement>) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.target instanceof HTMLTextAreaElement) return;
    const list = event.currentTarget.querySelector<HTMLElement>("[role=listbox]");
    function move(direction: 1 | -1) {
      const next = files[(file ? files.indexOf(file) : -1) + direction];
      if (!next) return;
      // The diff that has the focus is about to go.
      list?.focus();
      setChosen(next.path);
    }
    const actions: Record<string, () => unknown> = {
      j: () => move(1),
      k: () => move(-1),
      n: () => diff.current?.step(1) || move(1),
      p: () => diff.current?.step(-1) || move(-1),
      v: () => file && viewed.toggle(file),
    };
    const action = actions[event.key.toLowerCase()];
    if (!action) return;
    event.preventDefault();
    action();
  }

  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: it only hears the keys of the controls inside it
    <div data-own-keys className="@container min-h-0 flex-1" onKeyDown={onKeyDown}>
      <div className="flex h-full flex-col @4xl:flex-row">
        <div
          className={`flex min-h-0 flex-col pb-2 @4xl:max-h-none @4xl:w-[340px] ${file ? "max-h-[38%] shrink-0" : "@max-4xl:flex-1"}`}
        >
          <Totals changes={changes} viewed={files.filter(viewed.has).length} />
          <FileList changes={changes} chosen={file} isViewed={viewed.has} onChoose={setChosen} />
        </div>
        {file ? (
          <FileDiff ref={diff} key={file.path} {...shown} changes={changes} file={file} />
        ) : (
          <p className="grid flex-1 place-items-center border-l text-dim @max-4xl:hidden">
            Choose a file to read its changes. J and K then go through the files, and N and P through the changes.
          </p>
        )}
      </div>
    </div>
  );
}
