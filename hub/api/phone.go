package api

import (
	"context"

	"switchboard/hub"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (s Services) getPhone(ctx context.Context, _ sessions.Actor, _ protocol.None) (state protocol.Phone, err error) {
	state = s.Phone.State()
	state.Devices, err = s.Push.List(ctx)
	return state, err
}

func (s Services) useTailscale(ctx context.Context, actor sessions.Actor, _ protocol.None) (protocol.Phone, error) {
	if err := s.Phone.UseTailscale(); err != nil {
		return protocol.Phone{}, err
	}
	return s.getPhone(ctx, actor, protocol.None{})
}

func (s Services) useDomain(ctx context.Context, actor sessions.Actor, p protocol.DomainParams) (protocol.Phone, error) {
	if err := s.Phone.UseDomain(p); err != nil {
		return protocol.Phone{}, err
	}
	return s.getPhone(ctx, actor, protocol.None{})
}

func (s Services) turnPhoneOff(ctx context.Context, actor sessions.Actor, _ protocol.None) (protocol.Phone, error) {
	if err := s.Phone.TurnOff(); err != nil {
		return protocol.Phone{}, err
	}
	return s.getPhone(ctx, actor, protocol.None{})
}

func (s Services) testPhone(ctx context.Context, _ sessions.Actor, p protocol.DeviceParams) (protocol.PushMessage, error) {
	return s.Push.Test(ctx, p.DeviceID, s.Hub.Self().Name)
}

func (s Services) getPush(_ context.Context, actor sessions.Actor, _ protocol.None) (protocol.Push, error) {
	return s.Push.Get(actor)
}

func (s Services) subscribePush(ctx context.Context, actor sessions.Actor, p protocol.SubscribePushParams) (protocol.Push, error) {
	if err := s.Push.Subscribe(ctx, actor.DeviceID, p); err != nil {
		return protocol.Push{}, err
	}
	return s.Push.Get(actor)
}

func (s Services) unsubscribePush(_ context.Context, actor sessions.Actor, _ protocol.None) (protocol.None, error) {
	return protocol.None{}, s.Push.Unsubscribe(actor.DeviceID)
}

func (s Services) testPush(ctx context.Context, actor sessions.Actor, _ protocol.None) (protocol.PushMessage, error) {
	return s.Push.Test(ctx, actor.DeviceID, s.Hub.Self().Name)
}

func (s Services) noteLooking(ctx context.Context, actor sessions.Actor, p protocol.LookingParams) (protocol.None, error) {
	// A device with a profile cannot answer everything, so it holds no push back.
	s.Push.Look(hub.CallerOf(ctx).Peer.Context(), p.Looking && len(actor.Profiles) == 0)
	return protocol.None{}, nil
}

func (s Services) tellWhatWasRead(ctx context.Context, actor sessions.Actor, p protocol.ReadParams) (protocol.LinkReadResult, error) {
	read, err := s.Fleet.WasRead(ctx, actor, p.Marks)
	return protocol.LinkReadResult{Read: read, PhoneURL: s.Phone.URL()}, err
}
