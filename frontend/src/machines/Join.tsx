import { useState } from "react";
import { useHub } from "../hub/context";
import { ProfileField } from "../profiles/ProfileField";
import { dismiss, go } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { Field, Form } from "../ui/Form";
import { LinkField, noLink } from "./LinkField";

/** Lends a hub's own machine to another hub. */
export function Join() {
  const hub = useHub();
  const [pasted, setPasted] = useState(noLink);
  const [folders, setFolders] = useState("");
  const [profile, setProfile] = useState("");

  async function join() {
    const allowDirs = folders.split("\n").flatMap((line) => line.trim() || []);
    await hub.call("link/join", {
      ...pasted,
      profile: profile || undefined,
      allowDirs: allowDirs.length > 0 ? allowDirs : undefined,
    });
    go({ page: "machines", id: hub.name });
  }

  return (
    <Dialog title={`Join ${hub.title} to a hub`} onClose={dismiss}>
      <Form action="Join" onSubmit={join}>
        <p className="text-dim">
          Everyone on that hub can then read the sessions of {hub.title}, and its operators can start agents there and
          run any command as its user.
        </p>
        <LinkField value={pasted} onChange={setPasted} />
        <Field
          label="Allowed folders"
          rows={2}
          placeholder="~/projects"
          hint="One a line; empty for all. The hub starts and sees sessions only there. This does not confine the commands that it approves."
          value={folders}
          onChange={setFolders}
        />
        <ProfileField
          value={profile}
          hint="It restricts all that is done here through that hub."
          onChange={setProfile}
        />
      </Form>
    </Dialog>
  );
}
