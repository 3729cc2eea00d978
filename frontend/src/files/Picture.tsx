import { useState } from "react";
import type { FileContent } from "../protocol.gen";
import { plural } from "../ui/format";

/** A file that is no text: a picture on a chequered ground, or else its size. */
export function Picture({ content, name }: { content: FileContent; name: string }) {
  const [pixels, setPixels] = useState<string>();
  const size = plural(content.bytes, "byte");
  return (
    <figure className="flex min-w-0 flex-1 flex-col items-center gap-2">
      {content.image && (
        <img
          src={content.image}
          alt={name}
          className="max-h-[60vh] max-w-full border bg-[repeating-conic-gradient(var(--color-sel)_0_25%,transparent_0_50%)] bg-size-[16px_16px]"
          onLoad={({ currentTarget }) => setPixels(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
        />
      )}
      <figcaption className="text-center text-xs text-dim">
        {[name, content.image ? pixels : "a binary file", size].filter(Boolean).join(" · ")}
      </figcaption>
    </figure>
  );
}
