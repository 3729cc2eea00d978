// Package invite is the link that lets a device or a machine in: its form, and what is said when it is redeemed.
package invite

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"net/netip"
	"net/url"
	"strings"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

// Link is written https://HOST:PORT/#invite=CODE.JOIN.FINGERPRINT.CHECKSUM, in which any but the last may be empty.
// A browser sends no fragment, so the codes reach no log on the way, and a shell leaves all of it alone.
type Link struct {
	// Origin is the hub's scheme, host and port.
	Origin string
	// Code gives a credential for operating the hub, and JoinCode one for joining it.
	Code, JoinCode string
	// Fingerprint pins the hub's certificate. Without it, the system's authorities vouch for the hub.
	Fingerprint string
}

const mark = "/#invite="

func checksum(text string) string { return fmt.Sprintf("%08x", crc32.ChecksumIEEE([]byte(text))) }

func (l Link) String() string {
	body := l.Code + "." + l.JoinCode + "." + l.Fingerprint
	return l.Origin + mark + body + "." + checksum(body)
}

// Parse reads a link. Space in or around it is ignored, since terminals and mail wrap long lines.
func Parse(text string) (Link, error) {
	origin, fragment, marked := strings.Cut(strings.Join(strings.Fields(text), ""), mark)
	address, err := url.Parse(origin)
	isOrigin := err == nil && address.Host != "" && address.Scheme+"://"+address.Host == origin
	if !marked || !isOrigin || address.Scheme != "https" && address.Scheme != "http" {
		return Link{}, fault.Invalid.Errorf("this is not an invite link: it looks like https://HOST:PORT/#invite=…, " +
			"and comes from Invite on the hub's Machines page, or from `switchboard invite` there")
	}
	parts := strings.Split(fragment, ".")
	if len(parts) != 4 || parts[3] != checksum(strings.Join(parts[:3], ".")) {
		return Link{}, fault.Invalid.Errorf("this link is mistyped or cut short: copy all of it again")
	}
	return Link{Origin: origin, Code: parts[0], JoinCode: parts[1], Fingerprint: parts[2]}, nil
}

// Fingerprint returns the SHA-256 of a certificate, as browsers and `openssl x509 -fingerprint` show it.
func Fingerprint(der []byte) string {
	sum := sha256.Sum256(der)
	return hex.EncodeToString(sum[:])
}

// IsLoopback reports whether a host, without its port, is this machine whatever DNS says.
func IsLoopback(host string) bool {
	ip, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && ip.IsLoopback()
}

// Request is the body of POST /redeem.
type Request struct {
	Protocol int    `json:"protocol"`
	Name     string `json:"name"`
	// MachineID is given by a machine that joins.
	MachineID string `json:"machineId,omitempty"`
}

// Grant is the answer to POST /redeem.
type Grant struct {
	Token  string        `json:"token"`
	Role   sessions.Role `json:"role"`
	Device string        `json:"device"`
	// Hub and HubID are the name and id of the hub's machine.
	Hub   string `json:"hub"`
	HubID string `json:"hubId"`
}
