package push

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"switchboard/backend/attention"
)

func TestAnyMessageFitsOneRecordAndHidesNoCharacter(t *testing.T) {
	// A record of 4,096 bytes has a header of 86, a delimiter, and a tag of 16.
	const room = 4096 - 86 - 1 - 16
	for _, filler := range []string{"<", "\u202e", "\x01", "😀"} {
		long := strings.Repeat(filler, 5000)
		item := attention.Item{Machine: long, Session: long, What: "approval", Details: long, Card: strings.Repeat("&", cardBytes)}
		for _, count := range []int{1, 500} {
			message := messageFor(slices.Repeat([]attention.Item{item}, count), false)
			if data, _ := json.Marshal(message); len(data) > room {
				t.Errorf("%d items of %q take %d bytes", count, filler, len(data))
			}
			if strings.Contains(message.Title+message.Body, "\u202e") {
				t.Errorf("%q can be read backwards", message.Title)
			}
		}
	}
}
