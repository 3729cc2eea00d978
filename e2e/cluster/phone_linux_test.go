//go:build cluster

package cluster

import (
	"net/http"
	"testing"

	"switchboard/e2e/doubles/acmetest"
	"switchboard/e2e/harness"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

func TestAStandbyTakesOverTheDomainAndTheKeyForPushes(t *testing.T) {
	c := newCluster(t)
	pebble := acmetest.Start(t)
	for _, h := range c.hubs {
		h.Env = append(h.Env, pebble.Trust)
	}
	active, standby := c.start().roles()
	first := active.Connect()
	harness.Refused(t, first.Try("phone/useTailscale", nil, nil), fault.Unsupported, "use a domain")
	before := harness.Get[protocol.Phone](first, "phone/useDomain", protocol.DomainParams{
		Domain: "hub.example.com", Listen: pebble.Listen, Directory: pebble.Directory, AcceptTerms: true,
	})
	key := harness.Get[protocol.Push](first, "push/get", nil).PublicKey

	pebble.Stop()
	active.Kill()
	harness.Eventually(t, "the standby to take over", standby.answers)
	second := standby.Connect()
	harness.Equal(t, "the phones' address", harness.Get[protocol.Phone](second, "phone/get", nil), before)
	harness.Equal(t, "the key", harness.Get[protocol.Push](second, "push/get", nil).PublicKey, key)
	response, err := pebble.Phone().Get("https://hub.example.com/healthz")
	harness.Must(t, err)
	defer response.Body.Close()
	harness.Equal(t, "the answer to a phone", response.StatusCode, http.StatusOK)
}
