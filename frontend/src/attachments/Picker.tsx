import { type ReactNode, useRef } from "react";
import { native } from "../native";
import { complain } from "../ui/toasts";
import type { Given } from "./upload";

interface Props {
  onPick(files: Given[]): void;
  /** Draws the control that opens the picker. */
  children(pick: () => void): ReactNode;
}

/** The desktop window's dialog for choosing files, or the browser's. */
export function Picker({ onPick, children }: Props) {
  const input = useRef<HTMLInputElement>(null);
  function pick() {
    const bindings = native();
    if (bindings) bindings.PickFiles().then(onPick, complain);
    else input.current?.click();
  }
  return (
    <>
      {children(pick)}
      <input
        ref={input}
        type="file"
        hidden
        multiple
        onChange={({ target }) => {
          onPick([...(target.files ?? [])]);
          target.value = "";
        }}
      />
    </>
  );
}
