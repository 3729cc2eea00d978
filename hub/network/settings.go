package network

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
)

// Settings says how a hub listens for other machines. With no Listen, it does not.
type Settings struct {
	// Where to listen for other machines, as HOST:PORT. Port 0 is a free one, which is taken again after a restart if it can be.
	Listen string `yaml:"listen"`
	// How others reach it. With HOST:PORT its certificate is pinned. With https://HOST[:PORT], the system's authorities
	// check whatever certificate answers there.
	Advertise string `yaml:"advertise"`
	// The file of a certificate of your own, in place of the one that the hub makes.
	CertFile string `yaml:"tls_cert"`
	// The file of that certificate's key.
	KeyFile string `yaml:"tls_key"`
	// Whether to listen without TLS, behind a proxy or a tunnel that encrypts.
	NoTLS bool `yaml:"no_tls"`
	// Whether no_tls is allowed on an address other than loopback.
	Insecure bool `yaml:"insecure"`
}

// Or fills the empty fields from other settings.
func (s Settings) Or(other Settings) Settings {
	return Settings{
		cmp.Or(s.Listen, other.Listen), cmp.Or(s.Advertise, other.Advertise), cmp.Or(s.CertFile, other.CertFile),
		cmp.Or(s.KeyFile, other.KeyFile), s.NoTLS || other.NoTLS, s.Insecure || other.Insecure,
	}
}

// Check returns the first fault, and the key in config.yaml that it is about.
func (s Settings) Check() (key string, _ error) {
	host, port, err := net.SplitHostPort(s.Listen)
	if _, notPort := strconv.ParseUint(port, 10, 16); s.Listen != "" && (err != nil || notPort != nil) {
		return "listen", fault.Invalid.Errorf("%.100q is not an address to listen on: write HOST:PORT, such as 0.0.0.0:7433", s.Listen)
	}
	_, _, noPort := net.SplitHostPort(s.Advertise)
	if address, err := url.Parse(s.advertised()); s.Advertise != "" &&
		(err != nil || address.Hostname() == "" || address.Scheme+"://"+address.Host != s.advertised() || !s.vouched() && noPort != nil) {
		return "advertise", fault.Invalid.Errorf("%.100q is not an address to advertise: "+
			"write HOST:PORT, or https://HOST behind a proxy", s.Advertise)
	}
	switch {
	case s.CertFile == "" && s.KeyFile != "":
		return "tls_key", fault.Invalid.Errorf("a key needs its certificate too")
	case s.CertFile != "" && s.KeyFile == "":
		return "tls_cert", fault.Invalid.Errorf("a certificate needs its key too")
	case s.NoTLS && s.CertFile != "":
		return "no_tls", fault.Invalid.Errorf("a listener without TLS has no use for a certificate")
	case s.NoTLS && s.Listen != "" && !invite.IsLoopback(host) && !s.Insecure:
		return "no_tls", fault.Invalid.Errorf("without TLS on %s, anyone on the network could read tokens and run commands: "+
			"listen on loopback or, if you trust the network, set `insecure: true` in config.yaml, or add `--insecure`", s.Listen)
	}
	return "", nil
}

// vouched reports whether clients rely on the system's authorities, not on a pin.
func (s Settings) vouched() bool { return strings.HasPrefix(strings.ToLower(s.Advertise), "https://") }

func (s Settings) origin(address string) string {
	// A browser leaves out its scheme's usual port.
	if s.NoTLS {
		return "http://" + strings.TrimSuffix(strings.ToLower(address), ":80")
	}
	return "https://" + strings.TrimSuffix(strings.ToLower(address), ":443")
}

func (s Settings) advertised() string {
	if s.vouched() {
		return strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(s.Advertise), "/"), ":443")
	}
	return s.origin(s.Advertise)
}

// origins lists the names under which a listener bound to this address is reached. The first is the one for invites.
func (s Settings) origins(bound *net.TCPAddr) (origins []string) {
	if s.Advertise != "" {
		origins = append(origins, s.advertised())
	}
	given, _, _ := net.SplitHostPort(s.Listen)
	hosts := []string{given, bound.IP.String()}
	if bound.IP.IsUnspecified() {
		hosts = nil
		addresses, _ := net.InterfaceAddrs()
		for _, wantV4 := range []bool{true, false} {
			for _, address := range addresses {
				if a, ok := address.(*net.IPNet); ok && a.IP.IsGlobalUnicast() && (a.IP.To4() != nil) == wantV4 {
					hosts = append(hosts, a.IP.String())
				}
			}
		}
		if len(hosts) == 0 {
			hosts = append(hosts, "127.0.0.1")
		}
	}
	name, _ := os.Hostname()
	for _, host := range append(hosts, name) {
		origins = append(origins, s.origin(net.JoinHostPort(host, strconv.Itoa(bound.Port))))
	}
	return origins
}
