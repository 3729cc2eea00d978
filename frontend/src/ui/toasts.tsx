import { X } from "lucide-react";
import { create } from "zustand";
import { messageOf } from "../hub/errors";
import { Button, IconButton } from "./Button";
import { Advice } from "./Problem";

const useToast = create<{ text?: string; undo?(): Promise<unknown> }>(() => ({}));
let timer: number | undefined;

export function toast(text?: string, undo?: () => Promise<unknown>) {
  useToast.setState({ text, undo });
  clearTimeout(timer);
  if (text) timer = setTimeout(() => toast(), 8000);
}

/** Reports the failure of an action that has no place of its own to say so. */
export const complain = (error: unknown) => toast(messageOf(error));

export function Toasts() {
  const { text, undo } = useToast();
  return (
    <div role="status" className="pointer-events-none fixed inset-x-3 top-14 z-50 flex justify-center">
      {text && (
        <div className="floating pointer-events-auto flex max-w-lg items-center gap-3 py-1.5 pr-1.5 pl-3.5">
          <p className="verbatim">
            <Advice>{text}</Advice>
          </p>
          {undo && (
            <Button
              small
              onClick={() => {
                toast();
                undo().catch(complain);
              }}
            >
              Undo
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => toast()} />
        </div>
      )}
    </div>
  );
}
