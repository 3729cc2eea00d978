import type { Attachment } from "../protocol.gen";
import { BlobImage } from "../ui/BlobImage";
import { SentFile } from "./FileTile";

const smallest = 48;
const tallest = 240;

/** A picture from an agent, uncropped. */
export function Picture({ image, name = image.name ?? "Picture" }: { image: Attachment; name?: string }) {
  const hasSize = image.width > 0 && image.height > 0;
  return (
    <BlobImage
      blobId={image.blobId}
      name={name}
      height={hasSize ? Math.min(tallest, Math.max(smallest, image.height)) : tallest}
      ratio={hasSize ? image.width / image.height : 1}
      svg={image.mimeType === "image/svg+xml"}
      whole
    />
  );
}

export function Pictures({ images = [], className }: { images?: Attachment[]; className: string }) {
  if (images.length === 0) return null;
  return (
    <div className={`flex flex-wrap items-start gap-2 ${className}`}>
      {images.map((image, at) => (
        <Picture key={at} image={image} />
      ))}
    </div>
  );
}

/** The images and files that came with a prompt. */
export function SentAttachments({ attachments = [] }: { attachments?: Attachment[] }) {
  if (attachments.length === 0) return null;
  return (
    <div className="flex flex-wrap items-end gap-2">
      {attachments.map((one, at) =>
        one.type === "file" ? (
          <SentFile key={at} file={one} />
        ) : (
          <BlobImage key={at} blobId={one.blobId} name={one.name} height={96} ratio={one.width / one.height} />
        ),
      )}
    </div>
  );
}
