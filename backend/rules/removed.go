package rules

import (
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/google/uuid"

	"switchboard/sessions"
)

// removalLimit is how many removals are remembered.
const removalLimit = 100

// removal lets a rule that is added again have its id back, and with that its uses. It keeps none of the rule's words.
type removal struct {
	ID     string `json:"id"`
	Digest string `json:"digest"`
}

func digestOf(rule sessions.Rule) string {
	scope := rule.Scope
	text := fmt.Appendf(nil, "%q", []string{rule.String(), scope.MachineID, scope.Workspace, scope.SessionID})
	return fmt.Sprintf("%x", sha256.Sum256(text))
}

func (s *stored) noteRemoved(rule sessions.Rule) {
	s.Removed = append(s.Removed, removal{ID: rule.ID, Digest: digestOf(rule)})
	s.Removed = s.Removed[max(0, len(s.Removed)-removalLimit):]
}

// idFor takes the id of an equal rule that was removed, or else makes a new one.
func (s *stored) idFor(rule sessions.Rule) string {
	digest := digestOf(rule)
	for i, removed := range slices.Backward(s.Removed) {
		if removed.Digest == digest {
			s.Removed = slices.Delete(s.Removed, i, i+1)
			return removed.ID
		}
	}
	return uuid.NewString()
}
