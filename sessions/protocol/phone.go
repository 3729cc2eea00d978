package protocol

import (
	"time"

	"switchboard/sessions"
)

// The methods that give a hub an address with a certificate that phones trust.
var (
	PhoneGet = define[None, Phone](Spec{
		Name: "phone/get", Role: sessions.Admin, Route: Here,
		Doc: "Says where phones reach this hub, and which devices get pushes.",
	})
	PhoneUseTailscale = define[None, Phone](Spec{
		Name: "phone/useTailscale", Role: sessions.Admin, Route: Here,
		Doc: "Has `tailscale serve` offer this hub to its machine's tailnet, now and after restarts. Not for a team hub.",
	})
	PhoneUseDomain = define[DomainParams, Phone](Spec{
		Name: "phone/useDomain", Role: sessions.Admin, Route: Here,
		Doc: "Serves this hub under a domain, with a certificate from an ACME authority, now and after restarts. " +
			"Returns once it has that, within two minutes.",
	})
	PhoneTurnOff = define[None, Phone](Spec{
		Name: "phone/turnOff", Role: sessions.Admin, Route: Here,
		Doc: "Undoes either. Devices keep their credentials and their pushes.",
	})
	PhoneTest = define[DeviceParams, PushMessage](Spec{
		Name: "phone/test", Role: sessions.Admin, Route: Here,
		Doc: "Sends a push to a device now.",
	})
)

// Phone says how phones reach a hub.
type Phone struct {
	// Absent while there is none.
	Way PhoneWay `json:"way,omitempty"`
	// The address that a phone's invite carries.
	URL string `json:"url,omitempty"`
	// For a domain: as it was set, and when its certificate ends unless it is renewed.
	Domain    *DomainParams `json:"domain,omitempty"`
	ExpiresAt time.Time     `json:"expiresAt,omitzero"`
	// Why phones may not reach it.
	Problem string `json:"problem,omitempty"`
	// The devices that get pushes.
	Devices []PushDevice `json:"devices"`
}

// PhoneWay is where a hub's trusted certificate comes from.
type PhoneWay string

// The ways: `tailscale serve`, an ACME authority, and the listener for other machines if it advertises an https:// address.
const (
	ByTailscale PhoneWay = "tailscale"
	ByDomain    PhoneWay = "domain"
	ByListener  PhoneWay = "listener"
)

// DomainParams says under which name to serve, and whom to ask for its certificate.
type DomainParams struct {
	// Such as hub.example.com. Its port 443 must lead to `listen` from the internet.
	Domain string `json:"domain"`
	// HOST:PORT: ":443" unless told.
	Listen string `json:"listen,omitempty"`
	// Where the authority may write about the certificate.
	Email string `json:"email,omitempty"`
	// The URL of the authority's ACME directory: Let's Encrypt's unless told.
	Directory string `json:"directory,omitempty"`
	// Must be set, to accept the authority's terms of service.
	AcceptTerms bool `json:"acceptTerms,omitempty"`
}
