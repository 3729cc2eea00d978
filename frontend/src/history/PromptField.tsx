import { useComposition } from "../ui/keys";

/** A field that submits its form as the composer sends: Enter does, and Shift Enter breaks the line. */
export function PromptField(props: { label: string; rows: number; value: string; onChange(value: string): void }) {
  const { label, rows, value, onChange } = props;
  const { isComposing, onCompositionEnd } = useComposition();
  return (
    <textarea
      aria-label={label}
      rows={rows}
      className="field block resize-y"
      value={value}
      onChange={({ target }) => onChange(target.value)}
      onCompositionEnd={onCompositionEnd}
      onKeyDown={(event) => {
        if (event.key !== "Enter" || event.shiftKey || isComposing(event)) return;
        event.preventDefault();
        event.currentTarget.form?.querySelector<HTMLElement>("[type=submit]")?.click();
      }}
    />
  );
}
