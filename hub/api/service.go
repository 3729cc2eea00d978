package api

import (
	"context"

	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// SystemService is what has the system start this daemon's home, and keep it running.
type SystemService interface {
	Installed() bool
	// Available says why none can be installed, if none can.
	Available(context.Context) error
	// Install returns what keeps the service from outliving a logout, if anything does. It starts nothing.
	Install(context.Context) (caveat string, _ error)
	// Inside reports whether it is the service that runs this daemon.
	Inside() bool
	// Remove stops nothing.
	Remove(context.Context) error
}

// NoService is the SystemService of a daemon that is not to outlive its caller.
type NoService struct{}

var errNoService = fault.Unsupported.Errorf("this daemon is a temporary one, and cannot have a service")

func (NoService) Installed() bool                         { return false }
func (NoService) Available(context.Context) error         { return errNoService }
func (NoService) Install(context.Context) (string, error) { return "", errNoService }
func (NoService) Inside() bool                            { return false }
func (NoService) Remove(context.Context) error            { return errNoService }

func (s Services) serviceStatus(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.ServiceState, error) {
	state := protocol.ServiceState{Installed: s.Service.Installed()}
	if state.Installed {
		return state, nil
	}
	if problem := s.Service.Available(ctx); problem != nil {
		state.Problem = fault.Text(problem)
	}
	return state, nil
}

func (s Services) installService(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.ServiceResult, error) {
	var result protocol.ServiceResult
	if err := s.Service.Available(ctx); err != nil {
		return result, err
	}
	state, err := s.Restart.Check(ctx, "")
	if err != nil {
		return result, err
	}
	result.Caveat, err = s.Service.Install(ctx)
	if err != nil || s.Service.Inside() {
		return result, err
	}
	result.AtWork = state.AtWork
	// Any restart hands over to the service, and one that is waiting may name a newer program.
	if state.Pending {
		return result, nil
	}
	_, err = s.Restart.Ask(ctx, protocol.RestartParams{})
	return result, err
}

func (s Services) removeService(ctx context.Context, _ sessions.Actor, _ protocol.None) (protocol.None, error) {
	if !s.Service.Installed() {
		return protocol.None{}, nil
	}
	return protocol.None{}, s.Service.Remove(ctx)
}
