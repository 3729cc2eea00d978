import { useState } from "react";
import { useHub, useHubNow } from "../hub/context";
import { ProfileField } from "../profiles/ProfileField";
import type { InviteParams, InviteResult, Role } from "../protocol.gen";
import { dismiss } from "../shell/navigation";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { InviteCode, InviteFoot } from "./InviteParts";
import { ListenForm, useNetwork } from "./Listen";

const roles: { id: Role; name: string; description: string }[] = [
  { id: "machine", name: "Machine", description: "Runs agents for this hub, and sees nothing of the others." },
  { id: "viewer", name: "Viewer", description: "Reads every session." },
  { id: "operator", name: "Operator", description: "Also starts, prompts and answers, and so can run any command." },
  { id: "admin", name: "Admin", description: "Also invites, revokes and changes settings." },
];

export function Invite() {
  const hub = useHub();
  const network = useNetwork();
  const [role, setRole] = useState<Role>("machine");
  const [join, setJoin] = useState(false);
  const [name, setName] = useState("");
  const [profile, setProfile] = useState("");
  const [made, setMade] = useState<InviteResult>();
  const params =
    role === "machine" ? { role } : { role, join, name: name.trim() || undefined, profile: profile || undefined };
  return (
    <Dialog title={`Invite to ${hub.title}`} onClose={dismiss}>
      {made ? (
        <Made {...params} {...made} onAgain={() => setMade(undefined)} />
      ) : !network.value?.url ? (
        <ListenForm network={network.value} error={network.error} onDone={network.retry} />
      ) : (
        <Form action="Make a link" onSubmit={() => hub.call("invite/create", params).then(setMade)}>
          <fieldset className="space-y-1.5">
            <legend className="mb-2 font-medium">Role</legend>
            {roles.map(({ id, name, description }) => (
              <Choice key={id} group="role" label={name} checked={id === role} onChange={() => setRole(id)}>
                {description}
              </Choice>
            ))}
          </fieldset>
          {role !== "machine" && (
            <>
              <Field
                label="Device name (optional)"
                placeholder="ana-phone"
                hint="Its decisions carry this name."
                value={name}
                onChange={setName}
              />
              <ProfileField
                value={profile}
                hint="The device drives only sessions as restricted as this, and changes no settings. Each machine that it works on must define the profile."
                onChange={setProfile}
              />
              <Choice label="Also let it join" checked={join} onChange={setJoin}>
                For a laptop that runs agents too: its sessions then appear on this hub.
              </Choice>
            </>
          )}
        </Form>
      )}
    </Dialog>
  );
}

function Made({ id, role, join, link, expiresAt, onAgain }: InviteParams & InviteResult & { onAgain(): void }) {
  const left = Date.parse(expiresAt) - useHubNow(1000);
  const command = `switchboard ${role === "machine" ? "join" : join ? "connect --join" : "connect"} '${link}'`;
  return (
    <div className="space-y-4">
      {left > 0 && (
        <>
          <div className="space-y-2">
            <p className="font-medium">
              {role === "machine"
                ? "Run this on the machine"
                : "On a computer, run this or paste the link in its window"}
            </p>
            <div className="flex items-start gap-1 rounded-md border bg-sunk py-1.5 pr-1.5 pl-3">
              <code className="min-w-0 flex-1 py-1 break-all select-all">{command}</code>
              <CopyButton text={command} label="Copy the command" />
            </div>
            <div className="flex items-center justify-end gap-1 pr-[7px] text-xs text-dim">
              Only the link <CopyButton text={link} label="Copy the link" />
            </div>
          </div>
          {role !== "machine" && (
            <div className="flex items-center gap-4 max-md:flex-col">
              <InviteCode link={link} />
              <div className="space-y-1">
                <p className="font-medium">On a phone, scan this</p>
                <p className="text-dim">
                  If the hub made its own certificate, the browser warns about it. Compare its SHA-256 with the
                  fingerprint under Machines in Settings before you go on. For pushes, use Add a phone there instead.
                </p>
              </div>
            </div>
          )}
        </>
      )}
      {/^https?:\/\/(127\.|localhost|\[::1\])/.test(link) && (
        <p className="rounded-lg bg-sunk px-3 py-2 text-dim">
          This link has a loopback address, so another machine can use it only through a tunnel. To be reached directly,
          change where the hub listens.
        </p>
      )}
      <InviteFoot id={id} left={left} noun="link" onAgain={onAgain} onDone={dismiss} />
    </div>
  );
}
