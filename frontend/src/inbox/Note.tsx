import { useEffect, useRef, useState } from "react";
import { Button } from "../ui/Button";
import { useComposition } from "../ui/keys";

interface Props {
  /** What the button that sends it says. */
  action: string;
  label?: string;
  placeholder?: string;
  disabled: boolean;
  onSend(note: string): void;
  onCancel(): void;
}

/** A few words for the agent: unless told, the optional note that goes with a rejection. */
export function Note({ action, label, placeholder, disabled, onSend, onCancel }: Props) {
  const [note, setNote] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);
  const { isComposing, onCompositionEnd } = useComposition();
  useEffect(() => field.current?.focus(), []);
  return (
    <div className="w-full space-y-2">
      <textarea
        ref={field}
        aria-label={label ?? "Note for the agent"}
        placeholder={placeholder ?? "Tell the agent what to do instead (optional)"}
        rows={2}
        className="field block resize-none"
        value={note}
        onChange={({ target }) => setNote(target.value)}
        onCompositionEnd={onCompositionEnd}
        onKeyDown={(event) => {
          if (isComposing(event)) return;
          if (event.key === "Escape") onCancel();
          if (event.key !== "Enter" || event.shiftKey) return;
          event.preventDefault();
          if (!disabled && !event.repeat) onSend(note.trim());
        }}
      />
      <div className="flex gap-2">
        <Button look="main" hint="↵" disabled={disabled} onClick={() => onSend(note.trim())}>
          {action}
        </Button>
        <Button look="quiet" hint="Esc" onClick={onCancel}>
          Back
        </Button>
      </div>
    </div>
  );
}
