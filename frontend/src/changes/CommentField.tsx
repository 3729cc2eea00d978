import { Trash2 } from "lucide-react";
import { IconButton } from "../ui/Button";
import { useComposition } from "../ui/keys";

interface FieldProps {
  id: string;
  label: string;
  text: string;
  onChange(text: string): void;
  onFocus(): void;
  onDone(): void;
}

export function CommentField({ id, label, text, onChange, onFocus, onDone }: FieldProps) {
  const { isComposing, onCompositionEnd } = useComposition();
  return (
    <div className="flex shrink-0 items-start gap-1 border-y bg-side py-2 pr-3 pl-4 font-sans text-[13.5px]">
      <textarea
        id={id}
        aria-label={label}
        placeholder="What should change? Enter keeps it for sending."
        rows={Math.min(8, Math.max(2, text.split("\n").length))}
        className="field resize-none"
        value={text}
        onChange={({ target }) => onChange(target.value)}
        onFocus={onFocus}
        onCompositionEnd={onCompositionEnd}
        onKeyDown={(event) => {
          if ((event.key !== "Enter" && event.key !== "Escape") || event.shiftKey || isComposing(event)) return;
          event.preventDefault();
          onDone();
        }}
      />
      <IconButton
        icon={Trash2}
        label="Remove the comment"
        onClick={() => {
          onChange("");
          onDone();
        }}
      />
    </div>
  );
}
