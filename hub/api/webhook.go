package api

import (
	"context"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func (m Machine) getWebhook(context.Context, sessions.Actor, protocol.MachineParams) (protocol.Webhook, error) {
	return m.Webhook.State(), nil
}

func (m Machine) configureWebhook(ctx context.Context, _ sessions.Actor, p protocol.WebhookParams) (protocol.Webhook, error) {
	err := m.Webhook.Configure(ctx, p.WebhookSettings, p.Off)
	return m.Webhook.State(), err
}

func (m Machine) testWebhook(ctx context.Context, _ sessions.Actor, _ protocol.MachineParams) (protocol.None, error) {
	return protocol.None{}, m.Webhook.Test(ctx, m.Hub.Self().Name)
}
