import { X } from "lucide-react";
import { BlobImage } from "../ui/BlobImage";
import { type Attached, keyOf } from "./attached";
import { FileTile } from "./FileTile";

interface Props<T> {
  attachments: T[];
  className?: string;
  onChange(attachments: T[]): void;
}

/** What a prompt is going to have. Each can be removed. */
export function AttachedList<T extends Attached>({ attachments, className = "", onChange }: Props<T>) {
  if (attachments.length === 0) return null;
  return (
    <ul aria-label="Attachments" className={`flex flex-wrap gap-2.5 ${className}`}>
      {attachments.map((one, at) => (
        <li key={`${keyOf(one)} ${at}`} className="relative flex">
          {one.type === "file" ? (
            <FileTile file={one} />
          ) : (
            <BlobImage blobId={one.blobId} name={one.name} height={64} ratio={1.3} draft />
          )}
          <button
            type="button"
            aria-label={`Remove ${one.name ?? "image"}`}
            className="absolute -top-2 -right-2 grid size-6 place-items-center rounded-full border bg-raised text-dim hover:text-text"
            onClick={() => onChange(attachments.toSpliced(at, 1))}
          >
            <X className="size-3" />
          </button>
        </li>
      ))}
    </ul>
  );
}
