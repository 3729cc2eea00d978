import { useState } from "react";
import { PromptField } from "../history/PromptField";
import { useHub, useMachine } from "../hub/context";
import { kindOf } from "../hub/errors";
import { addressOf } from "../hub/hub";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { tilde } from "../ui/format";
import { toast } from "../ui/toasts";
import { useUnsent } from "../unsent/store";

const blank = { name: "", description: "", body: "" };

interface Props {
  kind: "skill" | "template";
  /** The one on show, or "". */
  workspace: string;
  trusted: boolean;
  onClose(): void;
}

export function NewFile({ kind, workspace, trusted, onClose }: Props) {
  const hub = useHub();
  const at = useMachine();
  const [draft, setDraft, forget] = useUnsent({ name: `new ${kind}` }, blank);
  const [inWorkspace, setInWorkspace] = useState(Boolean(at?.allowDirs));
  const isSkill = kind === "skill";
  const bodyLabel = isSkill ? "Instructions" : "Prompt, with $ARGUMENTS for what is typed after its name";
  const name = draft.name.trim().toLowerCase();

  async function save() {
    const front = Object.entries({ name: isSkill && name, description: draft.description.trim() })
      .filter(([, text]) => text)
      // JSON's quoting is YAML's too.
      .map(([key, text]) => `${key}: ${JSON.stringify(text)}\n`)
      .join("");
    const content = front ? `---\n${front}---\n\n${draft.body}` : draft.body;
    const params = { machine: addressOf(at), content, workspace: inWorkspace ? workspace : undefined };
    try {
      await (isSkill ? hub.call("skill/save", params) : hub.call("template/save", { ...params, name }));
    } catch (error) {
      if (kindOf(error) !== "already_exists") throw error;
      throw new Error(`There is a ${kind} named ${name} already. Choose another name, or edit that one.`);
    }
    forget(draft);
    const when = inWorkspace && !trusted ? " once the workspace is trusted" : "";
    toast(`Saved. Use it with \`/${isSkill ? "skill:" : ""}${name}\`${when}.`);
    onClose();
  }

  return (
    <Dialog title={`New ${kind}`} onClose={onClose}>
      <Form long action="Save" disabled={!draft.body.trim()} onSubmit={save}>
        <Field
          label="Name"
          required
          placeholder={isSkill ? "release-notes" : "review"}
          value={draft.name}
          onChange={(name) => setDraft({ ...draft, name })}
        />
        <Field
          label={isSkill ? "Description" : "Description (optional)"}
          required={isSkill}
          hint={
            isSkill ? "What it does and when to use it. An agent chooses by this." : "Shown in the list of commands."
          }
          value={draft.description}
          onChange={(description) => setDraft({ ...draft, description })}
        />
        <p aria-hidden className="mb-2 font-medium">
          {bodyLabel}
        </p>
        <PromptField label={bodyLabel} rows={8} value={draft.body} onChange={(body) => setDraft({ ...draft, body })} />
        {workspace && (
          <fieldset className="grid gap-2 wrap-anywhere md:grid-cols-2">
            <legend className="mb-2 font-medium">Save in</legend>
            {!at?.allowDirs && (
              <Choice
                group="place"
                label="The home folder"
                checked={!inWorkspace}
                onChange={() => setInWorkspace(false)}
              >
                For every session on {at?.name}.
              </Choice>
            )}
            <Choice group="place" label="This workspace" checked={inWorkspace} onChange={() => setInWorkspace(true)}>
              {tilde(workspace, at?.homeDir)}/.switchboard. {!trusted && "It is used once the workspace is trusted."}
            </Choice>
          </fieldset>
        )}
      </Form>
    </Dialog>
  );
}
