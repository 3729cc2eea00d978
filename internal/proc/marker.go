package proc

import (
	"crypto/rand"
	"strings"
)

// owned is a ledger whose processes' markers name their owner.
type owned struct {
	Ledger
	owner     string
	enclosure Enclosure
	variables []string
}

// For returns a ledger whose processes carry owner in their markers, where Owner finds it.
func For(ledger Ledger, owner string) Ledger { return owned{Ledger: ledger, owner: owner} }

// Owner returns whom a marker's process was started for, or "" if the marker names nobody.
func Owner(marker string) string {
	owner, _, named := strings.Cut(marker, ".")
	if !named {
		return ""
	}
	return owner
}

func newMarker(ledger Ledger) string {
	if l, ok := ledger.(owned); ok && l.owner != "" {
		return l.owner + "." + rand.Text()
	}
	return rand.Text()
}
