import { useHub, useHubNow } from "../hub/context";
import { useCall } from "../hub/useCall";
import { Button } from "../ui/Button";
import { duration } from "../ui/format";
import { complain } from "../ui/toasts";
import { Holder, Section } from "./Access";

/** The links that would still let somebody in. */
export function Invites() {
  const hub = useHub();
  const now = useHubNow(1000);
  const invites = useCall("invite/list", {}).value?.invites ?? [];
  if (invites.length === 0) return null;
  return (
    <Section title="Unused links">
      <ul className="box divide-y">
        {invites.map(({ id, role, name, profile, join, expiresAt }) => (
          <Holder
            key={id}
            name={`Link for ${name ?? (role === "machine" ? "a machine" : "a device")}`}
            action={
              <Button look="quiet" small onClick={() => hub.call("invite/cancel", { inviteId: id }).catch(complain)}>
                Cancel
              </Button>
            }
          >
            {role}
            {profile && ` · under the profile ${profile}`}
            {join && " · may also join"} · expires in {duration(Math.max(0, Date.parse(expiresAt) - now))}
          </Holder>
        ))}
      </ul>
    </Section>
  );
}
