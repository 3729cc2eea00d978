import { X } from "lucide-react";
import { create } from "zustand";
import { messageOf } from "../hub/errors";
import { Button, IconButton } from "./Button";
import { Advice } from "./Problem";

const useToast = create<{ text?: string; undo?(): Promise<unknown>; label?: string }>(() => ({}));
let timer: number | undefined;

/** With a label, its button offers a next step in place of a way back. */
export function toast(text?: string, undo?: () => Promise<unknown>, label = "Undo") {
  useToast.setState({ text, undo, label });
  clearTimeout(timer);
  if (text) timer = setTimeout(() => toast(), 8000);
}

/** Reports the failure of an action that has no place of its own to say so. */
export const complain = (error: unknown) => toast(messageOf(error));

/** They show over the foot of the sidebar, where they cover nothing of a page or a dialog. One column has no such place: `high` keeps them off a composer. */
export function Toasts({ high }: { high: boolean }) {
  const { text, undo, label } = useToast();
  return (
    <div
      role="status"
      className={`pointer-events-none fixed inset-x-2 z-50 md:bottom-[68px] md:w-[236px] ${high ? "max-md:top-14" : "max-md:bottom-3"}`}
    >
      {text && (
        <div className="floating pointer-events-auto grid grid-cols-[1fr_auto] items-start justify-items-start gap-x-1 border-accent py-1.5 pr-1.5 pl-3">
          <p className="verbatim max-h-[50vh] overflow-y-auto py-1">
            <Advice>{text}</Advice>
          </p>
          {undo && (
            <Button
              small
              className="order-1 my-1"
              onClick={() => {
                toast();
                undo().catch(complain);
              }}
            >
              {label}
            </Button>
          )}
          <IconButton icon={X} label="Dismiss" onClick={() => toast()} />
        </div>
      )}
    </div>
  );
}
