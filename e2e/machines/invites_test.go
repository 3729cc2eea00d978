package machines

import (
	"testing"

	"github.com/google/uuid"

	"switchboard/e2e/harness"
	"switchboard/hub/client"
	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func TestACancelledLinkLetsInNeitherADeviceNorItsMachine(t *testing.T) {
	h := startHub(t, false)
	asked := protocol.InviteParams{Role: sessions.Viewer, Join: true, Name: "ana"}
	made := harness.Get[protocol.InviteResult](h.Operator, "invite/create", asked)
	unused := func() []protocol.Invite {
		return harness.Get[protocol.InvitesResult](h.Operator, "invite/list", nil).Invites
	}
	equal(t, "the unused links", unused(), []protocol.Invite{{ID: made.ID, InviteParams: asked, ExpiresAt: made.ExpiresAt}})
	other := h.invite(sessions.Viewer)

	must(t, h.Try("invite/cancel", params{"inviteId": made.ID}, nil))
	link, err := invite.Parse(made.Link)
	must(t, err)
	for _, machineID := range []string{"", uuid.NewString()} {
		_, err = client.Redeem(t.Context(), link, "ana", machineID, false)
		refused(t, err, fault.Unauthorized, "cancelled")
	}

	otherID := unused()[0].ID
	_, err = client.Redeem(t.Context(), other, "bo", "", false)
	must(t, err)
	equal(t, "the unused links at the end", unused(), []protocol.Invite{})
	refused(t, h.Try("invite/cancel", params{"inviteId": otherID}, nil), fault.NotFound, "revoke")
}

func TestNoTwoDevicesHaveOneName(t *testing.T) {
	h := startHub(t, false)
	var names []string
	for _, wanted := range []string{"browser", "Browser", "browser"} {
		device, _ := h.device(sessions.Viewer, wanted)
		names = append(names, device.Hello().Device)
	}
	equal(t, "their names", names, []string{"browser", "Browser-2", "browser-3"})
}
