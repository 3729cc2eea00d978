import { native } from "../native";
import { toast } from "../ui/toasts";
import type { Hub } from "./hub";

/** Saves a blob where the user chooses, or in a browser downloads it. Returns false if the user cancels. */
export async function saveBlob(hub: Hub, blobId: string, name: string) {
  const bindings = native();
  if (bindings) {
    const path = await bindings.SaveBlob(hub.name, blobId, name);
    if (path) toast(`Saved as ${path}`);
    return Boolean(path);
  }
  const file = await hub.blobs.read(blobId);
  const href = URL.createObjectURL(file.slice(0, file.size, "application/octet-stream"));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
  return true;
}
