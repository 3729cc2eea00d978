import { Download, FileText } from "lucide-react";
import { useHub } from "../hub/context";
import { saveBlob } from "../hub/save";
import type { Attachment } from "../protocol.gen";
import { size } from "../ui/format";
import { complain } from "../ui/toasts";
import { Visible } from "../ui/Visible";
import type { Attached } from "./attached";

const tile = "box flex h-16 max-w-64 items-center gap-2.5 px-3 text-left";

function Label({ file: { name = "file", bytes = 0 } }: { file: Attached }) {
  return (
    <>
      <FileText className="size-5 text-dim" />
      <span className="min-w-0">
        <span className="block truncate">
          <Visible>{name}</Visible>
        </span>
        <span className="block text-xs text-dim">{size(bytes)}</span>
      </span>
    </>
  );
}

export function FileTile({ file }: { file: Attached }) {
  return (
    <div title={file.name} className={tile}>
      <Label file={file} />
    </div>
  );
}

/** A file of a prompt that was sent. A click saves it. */
export function SentFile({ file }: { file: Attachment }) {
  const hub = useHub();
  return (
    <button
      type="button"
      title={file.path}
      className={`${tile} hover:bg-sunk`}
      onClick={() => saveBlob(hub, file.blobId, file.name ?? "file").catch(complain)}
    >
      <span className="sr-only">Save</span>
      <Label file={file} />
      <Download className="ml-1 text-dim" />
    </button>
  );
}
