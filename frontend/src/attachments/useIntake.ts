import { type ClipboardEvent, useRef, useState } from "react";
import { useHub } from "../hub/context";
import { messageOf } from "../hub/errors";
import { native } from "../native";
import { type Attached, joined } from "./attached";
import { useDrops } from "./drops";
import { type Given, imageTypes, upload } from "./upload";

const most = 20;
const readingTime = 3000;

interface Options {
  /** Reads what is attached at this moment. */
  read(): Attached[];
  write(attachments: Attached[]): void;
  /** Why nothing can be attached, if that is so. */
  refusal?: string;
  report(problem?: string): void;
}

/** Attaches images and files, from a drop anywhere on the page, a paste or a picker. */
export function useIntake({ read, write, refusal, report }: Options) {
  const hub = useHub();
  const [uploading, setUploading] = useState(0);
  const batches = useRef(new Set<Promise<boolean>>());

  /** Says which files were not attached. It is kept until that has been on screen for a while. */
  const failed = useRef({ problems: [] as string[], at: 0 });

  function checkRoom() {
    if (read().length >= most) throw new Error(`A message takes at most ${most} images and files.`);
  }

  /** Reports whether all of them were attached. They go one at a time, which keeps their order and holds little memory. */
  async function attach(files: Given[]) {
    let hasAll = true;
    for (const file of files) {
      try {
        checkRoom();
        const attached = await upload(hub, file);
        checkRoom();
        write(joined(read(), [attached]));
      } catch (error) {
        hasAll = false;
        failed.current.problems.push(`${file.name} was not attached. ${messageOf(error)}`);
        failed.current.at = Date.now();
        report(failed.current.problems.join(" "));
      }
      setUploading((count) => count - 1);
    }
    return hasAll;
  }

  async function take(files: Given[]) {
    if (files.length === 0) return;
    if (Date.now() - failed.current.at > readingTime) failed.current.problems = [];
    report(refusal ?? (failed.current.problems.join(" ") || undefined));
    if (refusal) return;
    setUploading((count) => count + files.length);
    const batch = attach(files);
    batches.current.add(batch);
    await batch;
    batches.current.delete(batch);
  }

  /** Waits for the uploads that are under way, and reports whether all of them were attached. */
  const finish = async () => (await Promise.all(batches.current)).every(Boolean);

  async function onPaste(event: ClipboardEvent) {
    const { files } = event.clipboardData;
    const hasText = event.clipboardData.getData("text/plain") !== "";
    if (files.length > 0) {
      // Text that comes with a picture is pasted as any other.
      if (!hasText) event.preventDefault();
      return take([...files]);
    }
    if (!native()) return;
    // WebKitGTK's paste event has no image in it, but the clipboard may be read while it is handled.
    try {
      for (const item of await navigator.clipboard.read()) {
        const type = item.types.find((type) => imageTypes.includes(type));
        if (type) await take([new File([await item.getType(type)], type.replace("image/", "Pasted image."), { type })]);
      }
    } catch (error) {
      if (!hasText) report(`The clipboard could not be read. ${messageOf(error)}`);
    }
  }

  const dragging = useDrops(take);
  return { uploading, dragging, take, finish, onPaste };
}
