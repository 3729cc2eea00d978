package protocol

import (
	"encoding/json"
	"testing"

	"switchboard/internal/fault"
	"switchboard/sessions"
)

func TestAnEmptyActorMayDoNothing(t *testing.T) {
	for _, spec := range All() {
		if fault.KindOf(spec.Check(sessions.Actor{})) != fault.Forbidden {
			t.Errorf("it may call %s", spec.Name)
		}
	}
	if empty := (sessions.Actor{}); empty.Sees("/tmp") || empty.CheckWholeMachine() == nil {
		t.Error("it sees a folder")
	}
}

func TestEachDescriptorFitsItsParams(t *testing.T) {
	for _, spec := range All() {
		has := func(field string) bool {
			_, found := spec.Params.FieldByName(field)
			return found
		}
		switch {
		case spec.Role == "" || spec.Route == "" || spec.Doc == "":
			t.Errorf("%s lacks a role, a route or a description", spec.Name)
		case spec.Route == AtHome && spec.sessionParam == nil, spec.Route == OnMachine && spec.machineParam == nil:
			t.Errorf("%s has no param to be routed by", spec.Name)
		case spec.Profile == DrivesSession && spec.Route != AtHome:
			t.Errorf("%s drives no session", spec.Name)
		case spec.Route != Here && (has("BlobID") || has("Attachments")) != (spec.Blobs != nil):
			t.Errorf("%s does not declare the blobs that its params have", spec.Name)
		}
	}
}

func TestACallWithAParamThatOnlyANewerMachineKnowsIsStillRouted(t *testing.T) {
	call := TurnStart.Read(json.RawMessage(`{"novelty": true, "text": 1, "sessionId": "s"}`))
	if _, err := call.Params(); fault.KindOf(err) != fault.Invalid || call.Target.SessionID != "s" {
		t.Errorf("it is routed as %+v, and refused with %v", call.Target, err)
	}
}

// FuzzParams holds a call to being routed by the session that it will act on.
func FuzzParams(f *testing.F) {
	f.Add([]byte(`{"sessionId": "a", "SESSIONID": "b", "machine": null}`))
	f.Add([]byte(`{"machine": 1}`))
	f.Fuzz(func(t *testing.T, raw []byte) {
		call := SessionCreate.Read(raw)
		decoded, err := call.Params()
		if fault.KindOf(err) == fault.Invalid || !json.Valid(raw) {
			return
		}
		params, _ := decoded.(CreateParams)
		if target := call.Target; err != nil || target.SessionID != params.SessionID || target.Machine != params.Machine {
			t.Fatalf("%+v is routed as %+v: %v", params, target, err)
		}
	})
}
