import { ImageOff } from "lucide-react";
import { useEffect, useState } from "react";
import { useHub } from "../hub/context";
import { bringImage } from "../hub/hubs";
import { useRead } from "../hub/useCall";
import { Dialog } from "./Dialog";

interface Props {
  blobId: string;
  name?: string;
  height: number;
  /** Width over height. The thumbnail has its size before it loads, so that nothing jumps. */
  ratio?: number;
  /** Whether it is not sent yet, and so may be on another hub. */
  draft?: boolean;
  /** Shows all of it, where a thumbnail is cropped. */
  whole?: boolean;
  svg?: boolean;
}

/** A thumbnail that opens at full size. A blob needs the token, so `src` cannot name it directly. */
export function BlobImage({ blobId, name = "Attached image", height, ratio = 1, draft, whole, svg }: Props) {
  const hub = useHub();
  const read = () => (draft ? bringImage(hub, blobId) : hub.blobs.get(blobId));
  const { value: blob, error, retry } = useRead("blob", ["image", blobId, draft], read);
  const [url, setUrl] = useState<string>();
  const [zoomed, setZoomed] = useState(false);

  useEffect(() => {
    if (!blob) return;
    if (svg) {
      // A blob's address has this page's origin, which an SVG's script would get if it were opened in a tab.
      const reader = new FileReader();
      reader.onload = () => setUrl(String(reader.result));
      reader.readAsDataURL(new Blob([blob], { type: "image/svg+xml" }));
      return () => reader.abort();
    }
    const url = URL.createObjectURL(blob);
    setUrl(url);
    return () => URL.revokeObjectURL(url);
  }, [blob, svg]);

  // Most drawings are made for a white page.
  const ground = svg ? "bg-[white]" : "";
  const shape = whole ? Math.min(8, Math.max(0.3, ratio)) : Math.min(2.5, Math.max(0.6, ratio));

  return (
    <>
      <button
        type="button"
        aria-label={error ? `Load ${name} again` : `Enlarge ${name}`}
        title={error ?? name}
        className="box relative inline-flex max-w-full items-center justify-center align-top text-dim"
        style={{ width: height * shape, aspectRatio: shape }}
        onClick={error ? retry : () => setZoomed(true)}
      >
        {error ? (
          <ImageOff />
        ) : (
          url && (
            <img
              src={url}
              alt={name}
              draggable={false}
              className={`absolute size-full ${whole ? "object-contain" : "object-cover"} ${ground}`}
            />
          )
        )}
      </button>
      {zoomed && (
        <Dialog title={name} wide onClose={() => setZoomed(false)}>
          <img
            src={url}
            alt={name}
            draggable={false}
            className={`mx-auto max-h-[72vh] rounded ${svg ? "w-[720px]" : ""} ${ground}`}
          />
        </Dialog>
      )}
    </>
  );
}
