package teams

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

var rosterFields = strings.Fields("name purpose project agent model thinking mode kind driver command artifacts timeout")

// checkSpelling refuses a row's unknown field if it is one slip away from a known field that the row lacks.
// Ignoring "mdoe" would give a reviewer the machine's default mode.
func checkSpelling(row json.RawMessage) error {
	var fields map[string]json.RawMessage
	if err := json.Unmarshal(row, &fields); err != nil {
		return err
	}
	var written []string
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		written = append(written, strings.ToLower(field))
	}
	for _, field := range written {
		for _, known := range rosterFields {
			if !slices.Contains(rosterFields, field) && !slices.Contains(written, known) && isOneSlipApart(field, known) {
				return fmt.Errorf("there is no field %q: write %q, or name it less alike to have it ignored", field, known)
			}
		}
	}
	return nil
}

// isOneSlipApart reports whether two words differ at most by one letter, or by the order of two.
func isOneSlipApart(a, b string) bool {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	isSwap := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return isSwap || len(a) <= 1 && len(b) <= 1
}
