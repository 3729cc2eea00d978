//go:build production || dev || bindings

package desktop

import (
	"context"
	"fmt"

	"switchboard/app/remotes"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/sessions/protocol"
)

// ConnectOptions says what else a pasted link is for.
type ConnectOptions struct {
	// Join also lends this machine to the hub, if the link allows that.
	Join bool `json:"join"`
	// Insecure accepts a link that has no TLS.
	Insecure bool `json:"insecure"`
}

// RemoteHubs lists the saved hubs.
func (n *Native) RemoteHubs() ([]remotes.Summary, error) {
	hubs, err := n.saved.List()
	summaries := []remotes.Summary{}
	for _, hub := range hubs {
		summaries = append(summaries, hub.Summary())
	}
	return summaries, err
}

// RemoteHub returns the relay's address for a saved hub, or why that hub cannot be reached.
func (n *Native) RemoteHub(name string) (Hub, error) {
	url, token, err := n.relay.Address(n.window(), name)
	return Hub{URL: url, Token: token}, err
}

// ConnectHub redeems a link and saves its hub, which stays saved if joining it then fails.
func (n *Native) ConnectHub(text string, options ConnectOptions) (remotes.Summary, error) {
	invitation, err := invite.Parse(text)
	if err != nil {
		return remotes.Summary{}, err
	}
	hub, _, err := n.saved.Connect(n.window(), invitation, remotes.ConnectOptions{Insecure: options.Insecure})
	if err == nil && options.Join && invitation.JoinCode != "" {
		if err = n.join(protocol.JoinParams{Link: text, Insecure: options.Insecure}); err != nil {
			err = fmt.Errorf("%s is saved, but joining it failed (Join a hub takes the same link): %w", hub.Name, err)
		}
	}
	return hub.Summary(), err
}

// RemoveHub forgets a saved hub.
func (n *Native) RemoveHub(name string) error {
	_, err := n.saved.Remove(n.window(), name)
	return err
}

func (n *Native) join(params protocol.JoinParams) error {
	local, err := n.dial("")
	if err != nil {
		return err
	}
	defer local.Close()
	_, err = client.Call(n.window(), local, protocol.LinkJoin, params)
	return err
}

// dial connects to a saved hub, or with no name to the local one.
func (n *Native) dial(name string) (*client.Client, error) {
	return client.Dial(n.window(), func(context.Context) (client.Endpoint, error) {
		if name != "" {
			hub, err := n.saved.Find(name)
			return hub.Endpoint(), err
		}
		hub, err := n.Hub()
		return client.Endpoint{URL: hub.URL, Token: hub.Token}, err
	})
}
