import { useState } from "react";
import { messageOf } from "../hub/errors";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { Select } from "../ui/Select";
import { type Entry, type EntryField, edited, show } from "./entryFields";
import { useSave, useSetting } from "./useConfig";

/** A setting that holds named entries. */
export interface EntryKind {
  key: string;
  /** One of them, with its article. */
  noun: string;
  fields: EntryField[];
  /** What removing one does. */
  removal: string;
}

export const useEntries = ({ key }: EntryKind) => (useSetting(key)?.value ?? {}) as Record<string, Entry | null>;

/** A refusal begins with a key of config.yaml, which the form knows by a label. */
function inFormWords(message: string, entryKey: string, fields: EntryField[]) {
  const field = fields.find(({ key }) => message.startsWith(`${entryKey}.${key}: `));
  return field
    ? `${field.label}: ${message.slice(`${entryKey}.${field.key}: `.length)}`
    : message.replace(`${entryKey}: `, "");
}

/** Changes the entry that is named, or else adds one. */
export function EntryDialog({ kind, name, onClose }: { kind: EntryKind; name?: string; onClose(): void }) {
  const save = useSave();
  const entries = useEntries(kind);
  const [newName, setNewName] = useState("");
  const [typed, setTyped] = useState<Record<string, string>>({});
  // Fields that were not touched follow the file, so a change by hand to one of those is kept.
  const entry = name === undefined ? undefined : entries[name];
  async function submit() {
    const wanted = name ?? newName.trim();
    if (name === undefined && Object.hasOwn(entries, wanted)) throw new Error(`There is one named ${wanted} already.`);
    const key = `${kind.key}.${wanted}`;
    try {
      await save(key, edited(entry ?? {}, kind.fields, typed), entry);
    } catch (error) {
      throw new Error(inFormWords(messageOf(error), key, kind.fields));
    }
    onClose();
  }
  return (
    <Dialog title={name === undefined ? `Add ${kind.noun}` : `Change ${name}`} onClose={onClose}>
      <Form long action="Save" onSubmit={submit}>
        {name === undefined && <Field label="Name" required value={newName} onChange={setNewName} />}
        {kind.fields.map((field) => (
          <Input
            key={field.key}
            field={field}
            value={typed[field.key] ?? show(field, entry?.[field.key])}
            onChange={(text) => setTyped({ ...typed, [field.key]: text })}
          />
        ))}
      </Form>
    </Dialog>
  );
}

function Input({ field, value, onChange }: { field: EntryField; value: string; onChange(text: string): void }) {
  const { label, hint } = field;
  switch (field.kind) {
    case "switch":
      return (
        <Choice label={label} checked={value === "true"} onChange={(checked) => onChange(String(checked))}>
          {hint}
        </Choice>
      );
    case "choice": {
      const options = value in field.options ? field.options : { ...field.options, [value]: value };
      return <Select label={label} value={value} options={options} onChange={onChange} />;
    }
    default: {
      const rows = field.kind === "text" ? undefined : Math.min(Math.max(value.split("\n").length, 3), 8);
      return (
        <Field label={label} hint={hint} placeholder={field.example} rows={rows} value={value} onChange={onChange} />
      );
    }
  }
}
