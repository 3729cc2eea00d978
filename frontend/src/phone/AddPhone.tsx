import { useState } from "react";
import { useHub, useHubNow } from "../hub/context";
import { InviteCode, InviteFoot } from "../machines/InviteParts";
import { ProfileField } from "../profiles/ProfileField";
import type { InviteResult, Phone, Role } from "../protocol.gen";
import { CopyButton } from "../ui/CopyButton";
import { Dialog } from "../ui/Dialog";
import { Choice, Field, Form } from "../ui/Form";
import { WayForm } from "./WayForm";

/** From no address at all to a code that the phone scans. */
export function AddPhone({ phone, changing, onClose }: { phone: Phone; changing: boolean; onClose(): void }) {
  const [reached, setReached] = useState(changing ? undefined : phone);
  const [invite, setInvite] = useState<InviteResult>();
  return (
    <Dialog title="Add a phone" onClose={onClose}>
      {!reached?.url ? (
        <WayForm phone={phone} onDone={setReached} />
      ) : invite ? (
        <Scan {...invite} phone={reached} onAgain={() => setInvite(undefined)} onDone={onClose} />
      ) : (
        <InviteForm url={reached.url} onMade={setInvite} />
      )}
    </Dialog>
  );
}

function InviteForm({ url, onMade }: { url: string; onMade(invite: InviteResult): void }) {
  const hub = useHub();
  const [role, setRole] = useState<Role>("operator");
  const [name, setName] = useState("");
  const [profile, setProfile] = useState("");
  const params = { phone: true, role, name: name.trim() || undefined, profile: profile || undefined };
  return (
    <Form action="Show the code" onSubmit={() => hub.call("invite/create", params).then(onMade)}>
      <p className="text-dim wrap-anywhere">
        Phones reach {hub.title} at <span className="text-text">{url}</span>.
      </p>
      <fieldset className="space-y-1.5">
        <legend className="mb-2 font-medium">Role</legend>
        <Choice group="role" label="Operator" checked={role === "operator"} onChange={() => setRole("operator")}>
          Starts, prompts and answers, and so can run any command.
        </Choice>
        <Choice group="role" label="Viewer" checked={role === "viewer"} onChange={() => setRole("viewer")}>
          Reads every session, and answers nothing.
        </Choice>
      </fieldset>
      <Field
        label="Device name (optional)"
        placeholder="ana-phone"
        hint="Its decisions carry this name."
        value={name}
        onChange={setName}
      />
      <ProfileField
        value={profile}
        hint="The phone drives only sessions as restricted as this."
        onChange={setProfile}
      />
    </Form>
  );
}

interface ScanProps extends InviteResult {
  phone: Phone;
  onAgain(): void;
  onDone(): void;
}

function Scan({ id, link, expiresAt, phone, onAgain, onDone }: ScanProps) {
  const left = Date.parse(expiresAt) - useHubNow(1000);
  return (
    <div className="space-y-4">
      {left > 0 && (
        <div className="flex items-center gap-4 max-md:flex-col">
          <InviteCode link={link} />
          <div className="space-y-2">
            <ol className="list-decimal space-y-1.5 pl-5">
              {phone.way === "tailscale" && <li>Connect the phone to Tailscale.</li>}
              <li>Scan this with its camera.</li>
              <li>Tap “Get a push when something needs you”, and follow that.</li>
            </ol>
            <div className="flex items-center gap-1 text-xs text-dim">
              Or send it the link <CopyButton text={link} label="Copy the link" />
            </div>
          </div>
        </div>
      )}
      <InviteFoot id={id} left={left} noun="code" onAgain={onAgain} onDone={onDone} />
    </div>
  );
}
