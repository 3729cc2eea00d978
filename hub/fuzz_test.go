package hub

import (
	"encoding/json"
	"testing"

	"switchboard/internal/fault"
)

// FuzzParams holds a call to being routed by the session that it will act on.
func FuzzParams(f *testing.F) {
	f.Add([]byte(`{"sessionId": "a", "SESSIONID": "b", "machine": null}`))
	f.Add([]byte(`{"machine": 1}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		params, err := decode[struct {
			SessionID string `json:"sessionId"`
			Machine   string `json:"machine,omitempty"`
		}](raw)
		if fault.KindOf(err) == fault.Invalid || !json.Valid(raw) {
			return
		}
		if target := TargetOf(raw); err != nil || params.SessionID == "" || target.SessionID != params.SessionID || target.Machine != params.Machine {
			t.Fatalf("%+v is routed as %+v: %v", params, target, err)
		}
	})
}
