package api

import (
	"slices"
	"testing"

	"switchboard/backend"
	"switchboard/backend/checkouts"
	"switchboard/sessions/protocol"
)

func TestEveryMethodHasOneHandler(t *testing.T) {
	// A connection answers these itself.
	bound := []string{protocol.Initialize.Name, protocol.HubWatch.Name, protocol.SessionSubscribe.Name, protocol.SessionUnsubscribe.Name}
	machine := Machine{Backend: &backend.Backend{Checkouts: &checkouts.Commands{}}}
	for _, handler := range append(machine.Handlers(), Services{}.Handlers()...) {
		if slices.Contains(bound, handler.Name) {
			t.Errorf("%s has two", handler.Name)
		}
		bound = append(bound, handler.Name)
	}
	for _, spec := range protocol.All() {
		if !slices.Contains(bound, spec.Name) {
			t.Errorf("%s has none", spec.Name)
		}
	}
}

func TestATeamHubHasNoHandlerThatDrivesASession(t *testing.T) {
	for _, handler := range (Local{}).Handlers() {
		if handler.Route == protocol.AtHome {
			t.Errorf("it has %s", handler.Name)
		}
	}
}

func TestTheServerTakesNoMethodThatMayHaveToBeForwarded(t *testing.T) {
	for _, handler := range (Services{}).Handlers() {
		if handler.Route != protocol.Here {
			t.Errorf("it has %s", handler.Name)
		}
	}
}
