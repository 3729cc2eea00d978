// Package auth says who holds a token, and trades one-time codes for tokens. It stores only hashes.
package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"
	"time"

	"github.com/google/uuid"

	"switchboard/hub/invite"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// Members returns the session whose agent was given a token.
type Members func(token string) (sessionID string, ok bool)

// Authority is safe for concurrent use.
type Authority struct {
	store     *store.Store
	ownerHash string
	owner     func() sessions.Actor
	members   Members
	// Bad codes and bad tokens are counted apart, so that a revoked device that keeps trying locks no newcomer out.
	badCodes, badTokens failures
}

// New returns an authority under which ownerToken, the one in the home folder, acts as owner. members may be nil.
func New(s *store.Store, ownerToken string, owner func() sessions.Actor, members Members) *Authority {
	return &Authority{store: s, ownerHash: hash(ownerToken), owner: owner, members: members}
}

// NewSecret returns a token or a code: 130 random bits.
func NewSecret() string { return rand.Text() }

func hash(secret string) string {
	sum := sha256.Sum256([]byte(secret))
	return hex.EncodeToString(sum[:])
}

// Authenticate returns who holds a token that came from a network address. A good token is never
// refused for the failures of others, who share its address when there is a proxy.
func (a *Authority) Authenticate(ctx context.Context, token, from string) (sessions.Actor, error) {
	if subtle.ConstantTimeCompare([]byte(hash(token)), []byte(a.ownerHash)) == 1 {
		return a.owner(), nil
	}
	if a.members != nil {
		if id, ok := a.members(token); ok {
			return sessions.Actor{DeviceID: id, Device: "member", Role: sessions.TeamMember, MemberOf: id}, nil
		}
	}
	d, err := a.store.Holder(ctx, hash(token))
	switch {
	case err != nil:
		return sessions.Actor{}, err
	case d != nil:
		return sessions.Actor{DeviceID: d.ID, Device: d.Name, Role: d.Role, MachineID: d.MachineID, Profiles: strings.Fields(d.Profile)}, nil
	}
	if !a.badTokens.try(from) {
		// It still hears why, but later, which holds a guesser to one try a second on each connection.
		select {
		case <-time.After(time.Second):
		case <-ctx.Done():
		}
	}
	return sessions.Actor{}, fault.Unauthorized.Errorf("this hub does not know the token: it is missing, wrong or revoked. Get a new link")
}

// NewLinkID returns an id for a link, which is no secret.
func NewLinkID() string { return strings.ToLower(rand.Text()[:12]) }

// Invite returns a code that can be redeemed once, until it expires, for what the invite grants.
func (a *Authority) Invite(by sessions.Actor, grant store.Invite) (string, error) {
	code := NewSecret()
	grant.Hash, grant.InviterID = hash(code), by.DeviceID
	return code, a.store.AddInvite(grant)
}

// Redeem spends a code that came from a network address, and returns a new device and its token.
// A machine that joins gives its id.
func (a *Authority) Redeem(code, name, machineID, from string) (token string, d protocol.Device, err error) {
	if err := invite.CheckName(name); err != nil {
		return "", d, err
	}
	if machineID != "" && uuid.Validate(machineID) != nil {
		return "", d, fault.Invalid.Errorf("machineId must be a UUID")
	}
	if !a.badCodes.try(from) {
		return "", d, fault.Busy.Errorf("too many attempts from this address have failed: wait a minute, then try again")
	}
	token = NewSecret()
	wanted := protocol.Device{ID: uuid.NewString(), Name: name, MachineID: machineID, CreatedAt: time.Now()}
	d, err = a.store.SpendInvite(hash(code), wanted, hash(token))
	if fault.KindOf(err) != fault.Unauthorized {
		a.badCodes.forgive(from)
	}
	return token, d, err
}
