import { Paperclip } from "lucide-react";
import { AttachedList } from "../attachments/AttachedList";
import type { Attached } from "../attachments/attached";
import { Picker } from "../attachments/Picker";
import { useIntake } from "../attachments/useIntake";
import { Button } from "../ui/Button";
import { Busy } from "../ui/Status";
import { readUnsent, useUnsent } from "../unsent/store";

const slot = { name: "firstAttachments" };
const none: Attached[] = [];

/** Collects attachments for a session that does not exist yet. */
export function useFirstAttachments(allowed: boolean, report: (problem?: string) => void) {
  const [attachments, write] = useUnsent(slot, none);
  const read = () => readUnsent<Attached[]>(slot) ?? none;
  const refusal = allowed ? undefined : "This profile allows no images or files.";
  return { ...useIntake({ read, write, refusal, report }), refusal, attachments, read, write };
}

export function FirstAttachments({ first }: { first: ReturnType<typeof useFirstAttachments> }) {
  return (
    <>
      <AttachedList attachments={first.attachments} className="pt-3.5" onChange={first.write} />
      {!first.refusal && (
        <div className="-mb-2 flex items-center gap-2 pt-1">
          <Picker onPick={first.take}>
            {(pick) => (
              <Button look="quiet" small className="-ml-2" onClick={pick}>
                <Paperclip /> Attach files
              </Button>
            )}
          </Picker>
          {first.uploading > 0 && <Busy>Uploading…</Busy>}
        </div>
      )}
    </>
  );
}
