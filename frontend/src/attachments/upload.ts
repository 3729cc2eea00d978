import { kindOf } from "../hub/errors";
import type { Hub } from "../hub/hub";
import { bringBlob, bringImage } from "../hub/hubs";
import { type NativeFile, native } from "../native";
import type { AttachmentInput } from "../protocol.gen";
import type { Attached } from "./attached";
import { isHeic, toJpeg } from "./heic";

/** A file that the page holds, or one that the desktop window holds for it. */
export type Given = File | NativeFile;

export const imageTypes = ["image/png", "image/jpeg", "image/gif", "image/webp"];
const imageName = /\.(png|jpe?g|gif|webp)$/i;
const largestImage = 10 << 20;
const largestFile = 50 << 20;

async function read(file: File) {
  try {
    return await file.arrayBuffer();
  } catch {
    throw new Error("It cannot be read. If it is a folder, attach the files in it, or an archive of it.");
  }
}

async function store(hub: Hub, file: Given, type: "image" | "file"): Promise<Attached> {
  const attached = { type, name: file.name, bytes: file.size };
  if (file instanceof File) {
    // The hub goes by this type, and would take a JSON file for an archive to import.
    const content = new Blob([await read(file)], { type: type === "image" ? "image/*" : "application/octet-stream" });
    return { ...attached, blobId: await hub.blobs.upload(content) };
  }
  return { ...attached, blobId: (await native()?.UploadFile(hub.name, file.id, type)) ?? "" };
}

/** Uploads a picture that a model can be shown as an image, and all else as a file. */
export async function upload(hub: Hub, file: Given): Promise<Attached> {
  if (file.size > largestFile) throw new Error("A file may take at most 50 MiB: compress it, or attach a part of it.");
  if (isHeic(file.name)) return uploadHeic(hub, file);
  const seemsImage = imageName.test(file.name) || (file instanceof File && imageTypes.includes(file.type));
  if (!seemsImage || file.size > largestImage) return store(hub, file, "file");
  return store(hub, file, "image").catch(() => store(hub, file, "file"));
}

async function uploadHeic(hub: Hub, file: Given) {
  if (file instanceof File) {
    const jpeg = await toJpeg(file, file.name);
    return jpeg ? upload(hub, jpeg) : store(hub, file, "file");
  }
  // The page can read a file of the desktop window's only as a blob.
  const original = await store(hub, file, "file");
  const jpeg = await toJpeg(await hub.blobs.read(original.blobId), file.name);
  return jpeg ? upload(hub, jpeg) : original;
}

/** Brings a file to its session's machine ahead of its prompt, so that no answer to that session waits behind it. */
async function sendAhead(hub: Hub, sessionId: string, blobId: string) {
  try {
    await hub.insist("attachment/send", { sessionId, blobId });
  } catch (error) {
    if (kindOf(error) !== "not_found") throw error;
    await bringBlob(hub, blobId, error);
    await hub.insist("attachment/send", { sessionId, blobId });
  }
}

/** Readies attachments for `turn/start`. An agent that takes no images gets them as files. */
export async function deliver(hub: Hub, sessionId: string, attachments: Attached[], takesImages = true) {
  const inputs: AttachmentInput[] = [];
  for (const { type, name, blobId } of attachments) {
    if (type === "image" && takesImages) {
      // If an image cannot be brought, the hub says what is missing.
      await bringImage(hub, blobId).catch(() => {});
      inputs.push({ type, name, blobId });
    } else {
      await sendAhead(hub, sessionId, blobId);
      inputs.push({ type: "file", name: name ?? "image", blobId });
    }
  }
  return inputs;
}
