import { kindOf } from "../hub/errors";
import type { Read } from "../hub/useCall";
import type { FileText } from "../protocol.gen";
import { type Slot, useUnsent } from "../unsent/store";
import { Button } from "./Button";
import { Field, Form } from "./Form";
import { Loading } from "./Part";
import { Problem } from "./Problem";

interface Props {
  label: string;
  hint?: string;
  rows: number;
  autoFocus?: boolean;
  /** Where an edit is kept until it is saved or discarded. */
  slot: Slot;
  file: Read<FileText>;
  /** It resolves once `file` has the saved text, or is no longer shown. */
  onSave(edit: FileText): Promise<unknown>;
}

/** Edits a file that others may change meanwhile. Neither their text nor this one is dropped without a choice. */
export function FileEditor({ label, hint, rows, autoFocus, slot, file, onSave }: Props) {
  const [draft, setDraft, forget] = useUnsent<FileText | undefined>(slot, undefined);
  const onDisk = file.value;
  if (!onDisk) return <Loading of={file} />;
  const shown = draft ?? onDisk;
  const isEdited = shown.content !== onDisk.content;
  const isOvertaken = isEdited && shown.version !== onDisk.version;
  async function save() {
    try {
      await onSave(shown);
      forget(shown);
    } catch (error) {
      if (kindOf(error) !== "changed") throw error;
      file.reload();
    }
  }
  const discard = isEdited && (
    <Button look="quiet" className="-ml-3" onClick={() => forget()}>
      Discard my changes
    </Button>
  );
  return (
    <Form action="Save" disabled={!isEdited || isOvertaken} aside={discard} onSubmit={save}>
      <Field
        label={label}
        hint={hint}
        rows={rows}
        autoFocus={autoFocus}
        value={shown.content}
        onChange={(content) =>
          setDraft(
            content === onDisk.content ? undefined : { content, version: isEdited ? shown.version : onDisk.version },
          )
        }
      />
      {isOvertaken && (
        <>
          <Problem message="The file was changed elsewhere since you began, so yours is not saved. Copy over what should stay.">
            <Button small onClick={() => setDraft({ ...shown, version: onDisk.version })}>
              Go on with mine
            </Button>
          </Problem>
          <pre className="verbatim rounded-lg bg-sunk px-3 py-2">{onDisk.content}</pre>
        </>
      )}
    </Form>
  );
}
