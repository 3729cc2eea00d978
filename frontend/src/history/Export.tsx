import { useState } from "react";
import { useHub } from "../hub/context";
import { saveBlob } from "../hub/save";
import { native } from "../native";
import type { Session } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { Choice, Form } from "../ui/Form";
import { useDone } from "./useDone";

const formats = [
  { format: "markdown", extension: "md", name: "Markdown", holds: "The active branch, as text." },
  {
    format: "html",
    extension: "html",
    name: "HTML",
    holds: "The active branch as one page, with its images and diffs.",
  },
  { format: "json", extension: "json", name: "JSON", holds: "Every branch, and all else. Another hub can import it." },
] as const;

/** A name that every file system takes. */
const stemOf = ({ name }: Session) =>
  [...(name.match(/[\p{L}\p{M}\p{N}]+/gu)?.join("-") ?? "session")].slice(0, 60).join("");

export function Export({ session }: { session: Session }) {
  const hub = useHub();
  const done = useDone();
  const [{ format, extension }, choose] = useState<(typeof formats)[number]>(formats[0]);
  const bindings = native();
  async function save() {
    const { blobId } = await hub.call("session/export", { sessionId: session.id, format });
    if (await saveBlob(hub, blobId, `${stemOf(session)}.${extension}`)) done();
  }
  return (
    <Dialog title="Export session" onClose={dismiss}>
      <Form action={bindings ? "Save…" : "Download"} doing="Exporting…" onSubmit={save}>
        <fieldset aria-label="Format" className="space-y-2">
          {formats.map((option) => (
            <Choice
              key={option.format}
              group="format"
              label={option.name}
              checked={option.format === format}
              onChange={() => choose(option)}
            >
              {option.holds}
            </Choice>
          ))}
        </fieldset>
      </Form>
    </Dialog>
  );
}
