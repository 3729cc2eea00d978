package sessions

import (
	"cmp"
	"time"
	"unicode/utf8"

	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
)

// What keeps each event within EventLimit. All are in bytes, unless they say otherwise.
const (
	// PromptLimit bounds a prompt as it was typed, and InstructionsLimit a system prompt or the like.
	PromptLimit       = 1 << 20
	InstructionsLimit = 64 << 10
	// ValueLimit bounds what has no preview, such as an agent's to-do list.
	ValueLimit = 1 << 20
	// TextLimit is the encoded size at which text continues in another entry. The rest is for the envelope.
	TextLimit  = EventLimit - 64<<10
	TitleLimit = 4 << 10
	// NameLimit counts characters for a name that a person gives.
	NameLimit = 200
	// MarkLimit bounds an agent's own note on a reply.
	MarkLimit = 400
	// ExcerptLimit bounds a text that a session keeps only the start of, such as its first prompt.
	ExcerptLimit = 500
	// AttachmentLimit counts the images and files of one prompt, reply or tool call.
	AttachmentLimit = 20
	// FileLimit bounds an attached file.
	FileLimit = 50 << 20
)

// Fits reports whether a value is within ValueLimit when encoded.
func Fits(value any) bool {
	data, err := jsonrpc.Marshal(value)
	return err == nil && len(data) <= ValueLimit
}

// CheckNames refuses a name that is past NameLimit.
func CheckNames(names ...string) error {
	for _, name := range names {
		if utf8.RuneCountInString(name) > NameLimit {
			return fault.TooLarge.Errorf("%.20q… is past the limit of %d characters for a name", name, NameLimit)
		}
	}
	return nil
}

// ParseTimeout reads a length of time in a session's or a machine's settings. Zero, also for "", means none.
func ParseTimeout(text string) (time.Duration, error) {
	timeout, err := time.ParseDuration(cmp.Or(text, "0s"))
	if err != nil || timeout < 0 || len(text) > NameLimit {
		return 0, fault.Invalid.Errorf("%.40q is not a length of time: write one with its unit, such as 300s or 10m", text)
	}
	return timeout, nil
}
