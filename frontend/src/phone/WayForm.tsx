import { useState } from "react";
import { useHub, useHubState } from "../hub/context";
import type { DomainParams, Phone } from "../protocol.gen";
import { Choice, Field, Form } from "../ui/Form";
import { Advice } from "../ui/Problem";

/** Gives the hub an address with a certificate that phones trust. */
export function WayForm({ phone, onDone }: { phone: Phone; onDone(phone: Phone): void }) {
  const hub = useHub();
  const isTeamHub = useHubState(({ machines }) => !machines.some(({ local }) => local));
  const [byDomain, setByDomain] = useState(isTeamHub || phone.way === "domain");
  const [domain, setDomain] = useState<DomainParams>(phone.domain ?? { domain: "", listen: ":443" });
  const change = (part: Partial<DomainParams>) => setDomain({ ...domain, ...part });
  const submit = () => (byDomain ? hub.call("phone/useDomain", domain) : hub.call("phone/useTailscale", {}));
  return (
    <Form
      long
      action={byDomain ? "Get a certificate" : "Use Tailscale"}
      doing={byDomain ? "Asking the authority…" : "Asking Tailscale…"}
      disabled={byDomain && !domain.acceptTerms}
      onSubmit={() => submit().then(onDone)}
    >
      <p className="text-dim">
        A phone installs the app and gets pushes only from an address whose certificate it trusts.
        {phone.url && " At a new address, every phone needs a new code."}
      </p>
      {!isTeamHub && (
        <fieldset className="space-y-1.5">
          <legend className="mb-2 font-medium">How it reaches {hub.title}</legend>
          <Choice group="way" label="Through Tailscale" checked={!byDomain} onChange={() => setByDomain(false)}>
            Only your tailnet gets through, and no port is opened.
          </Choice>
          <Choice group="way" label="Under a domain of yours" checked={byDomain} onChange={() => setByDomain(true)}>
            For a server that the internet reaches. Only those you invite get in.
          </Choice>
        </fieldset>
      )}
      {byDomain ? (
        <>
          <Field
            label="Domain"
            required
            placeholder="hub.example.com"
            hint={`Its DNS record must lead to ${hub.title}. The name becomes public with its certificate.`}
            value={domain.domain}
            onChange={(domain) => change({ domain })}
          />
          <Field
            label="Listen on"
            hint="The domain’s port 443 must arrive here. Use :8443 if your router forwards it there."
            value={domain.listen ?? ""}
            onChange={(listen) => change({ listen })}
          />
          <Field
            label="Email (optional)"
            type="email"
            value={domain.email ?? ""}
            onChange={(email) => change({ email })}
          />
          <Choice
            label="Accept the authority’s terms"
            checked={Boolean(domain.acceptTerms)}
            onChange={(acceptTerms) => change({ acceptTerms })}
          >
            Those of Let’s Encrypt are at letsencrypt.org/repository.
          </Choice>
        </>
      ) : (
        <ol className="list-decimal space-y-1 pl-5 text-dim">
          <li>Install Tailscale on {hub.title} and on the phone, and log both in.</li>
          <li>Turn on MagicDNS and HTTPS Certificates, on the DNS page of its admin console.</li>
          <li>
            <Advice>Switchboard then runs `tailscale serve`, on a port that serves nothing else.</Advice>
          </li>
        </ol>
      )}
    </Form>
  );
}
