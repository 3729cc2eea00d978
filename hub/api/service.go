package api

import (
	"context"

	"switchboard/hub"
	"switchboard/hub/restart"
	"switchboard/internal/fault"
	"switchboard/sessions"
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

// ServiceState says whether the daemon is kept running across logouts and reboots.
type ServiceState struct {
	Installed bool `json:"installed"`
	// Why none can be installed, if there is none and that is so.
	Problem string `json:"problem,omitempty"`
}

// ServiceResult says what follows from installing the service.
type ServiceResult struct {
	// What keeps it from outliving a logout, if anything does.
	Caveat string `json:"caveat,omitempty"`
	// How many sessions it waits for before it takes this daemon's place.
	AtWork int `json:"atWork"`
}

var errNoService = fault.Unsupported.Errorf("this daemon is a temporary one, and cannot have a service")

func (s Services) serviceMethods() []hub.Method {
	return []hub.Method{
		hub.Define("service/status", sessions.Admin, hub.Here, "Says whether a service keeps the daemon running across logouts and reboots.",
			func(ctx context.Context, _ sessions.Actor, _ hub.None) (ServiceState, error) {
				if s.Service != nil && s.Service.Installed() {
					return ServiceState{Installed: true}, nil
				}
				if err := s.serviceAvailable(ctx); err != nil {
					return ServiceState{Problem: err.Error()}, nil //nolint:nilerr // That is the answer.
				}
				return ServiceState{}, nil
			}),
		hub.Define("service/install", sessions.Admin, hub.Here, "Installs that service. The daemon then restarts as the service's, once it is idle.", s.installService),
		hub.Define("service/uninstall", sessions.Admin, hub.Here, "Removes that service, if there is one. The daemon that is running goes on.",
			func(ctx context.Context, _ sessions.Actor, _ hub.None) (hub.None, error) {
				if s.Service == nil || !s.Service.Installed() {
					return hub.None{}, nil
				}
				return hub.None{}, s.Service.Remove(ctx)
			}),
	}
}

func (s Services) serviceAvailable(ctx context.Context) error {
	if s.Service == nil || s.Restart == nil {
		return errNoService
	}
	return s.Service.Available(ctx)
}

func (s Services) installService(ctx context.Context, _ sessions.Actor, _ hub.None) (result ServiceResult, err error) {
	if err := s.serviceAvailable(ctx); err != nil {
		return result, err
	}
	state, err := s.Restart.Check(ctx, "")
	if err != nil {
		return result, err
	}
	if result.Caveat, err = s.Service.Install(ctx); err != nil || s.Service.Inside() {
		return result, err
	}
	// Any restart hands over to the service, and one that is waiting may name a newer program.
	if result.AtWork = state.AtWork; !state.Pending {
		_, err = s.Restart.Ask(ctx, restart.Params{})
	}
	return result, err
}
