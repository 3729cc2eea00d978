import { useEffect, useEffectEvent, useState } from "react";
import { native } from "../native";
import { useHasFocus } from "../ui/pane";
import { toast } from "../ui/toasts";
import type { Given } from "./upload";

interface Target {
  take(files: Given[]): void;
  setDragging(dragging: boolean): void;
}

/** A drop anywhere on the page goes to the last of these, so a dialog takes it from the session behind. */
let targets: Target[] = [];

function give(files: Given[]) {
  const target = targets.at(-1);
  if (target) target.take(files);
  else if (files.length > 0) toast("Open a session, then drop the file there.");
}

function onDrop(event: DragEvent) {
  const files = [...(event.dataTransfer?.files ?? [])];
  // In the window Go reports the same drop, with the files that the page is not given.
  if (native() || files.length === 0) return;
  event.preventDefault();
  event.stopPropagation();
  give(files);
}

/** The desktop window gives files as a list of links. */
const hasFiles = (dragged: DataTransfer | null) =>
  dragged?.types.some((type) => type === "Files" || (native() && type === "text/uri-list"));

let dragTimer: number | undefined;

function onDragOver({ dataTransfer }: DragEvent) {
  if (!hasFiles(dataTransfer)) return;
  targets.at(-1)?.setDragging(true);
  // No event reliably says that a drag has left the window.
  clearTimeout(dragTimer);
  dragTimer = setTimeout(() => {
    for (const target of targets) target.setDragging(false);
  }, 400);
}

/** An unprevented drop replaces the page with what was dropped, unless it is text and lands in a field. */
function keepPage(event: DragEvent) {
  const { target, dataTransfer } = event;
  const isField = target instanceof Element && target.matches(":is(input, textarea):read-write");
  if (!isField || hasFiles(dataTransfer)) event.preventDefault();
}

export function listenForDrops() {
  addEventListener("dragover", keepPage);
  addEventListener("drop", keepPage);
  addEventListener("dragover", onDragOver);
  addEventListener("drop", onDrop, { capture: true });
  window.runtime?.EventsOn("files:offered", give);
}

/** Takes the files that are dropped on the page, and reports whether some are being dragged over it. */
export function useDrops(take: (files: Given[]) => void) {
  const [dragging, setDragging] = useState(false);
  const onFiles = useEffectEvent(take);
  const hasFocus = useHasFocus();
  useEffect(() => {
    if (!hasFocus) return;
    const target: Target = { take: (files) => onFiles(files), setDragging };
    targets.push(target);
    return () => {
      targets = targets.filter((other) => other !== target);
      setDragging(false);
    };
  }, [hasFocus]);
  return dragging;
}
