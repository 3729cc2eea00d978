import { useState } from "react";
import { useHub } from "../hub/context";
import { messageOf } from "../hub/errors";
import { ProfileField } from "../profiles/ProfileField";
import { dismiss, go } from "../shell/navigation";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { toast } from "../ui/toasts";
import { LinkField, noLink } from "./LinkField";
import { installService, serviceMeaning, useService } from "./Service";

/** Lends a hub's own machine to another hub. */
export function Join() {
  const hub = useHub();
  const [pasted, setPasted] = useState(noLink);
  const [folders, setFolders] = useState("");
  const [profile, setProfile] = useState("");
  const [terminals, setTerminals] = useState(true);
  const [stay, setStay] = useState(false);
  const service = useService();

  async function join() {
    const allowDirs = folders.split("\n").flatMap((line) => line.trim() || []);
    await hub.call("link/join", {
      ...pasted,
      profile: profile || undefined,
      noTerminals: !terminals,
      allowDirs: allowDirs.length > 0 ? allowDirs : undefined,
    });
    // The link is spent, so a failure here must not leave the form to be sent again.
    if (stay) await installService(hub).catch((error) => toast(`Joined, but without a service. ${messageOf(error)}`));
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
        <Choice label="Give it terminals" checked={terminals} onChange={setTerminals}>
          Its operators can open a shell here. No rule sees what they type.
        </Choice>
        {service && !service.installed && !service.problem && (
          <Choice label="Stay online across logouts and reboots" checked={stay} onChange={setStay}>
            {serviceMeaning}
          </Choice>
        )}
      </Form>
    </Dialog>
  );
}
