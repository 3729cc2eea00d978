package github

import (
	"crypto/sha256"
	"encoding/hex"
	"net/url"
	"strings"

	"switchboard/sessions"
)

const (
	nameLimit = 200
	textLimit = 16 << 10
	linkLimit = 1000
)

// oneLine returns the start of a text, with one space wherever it had any.
func oneLine(text string, limit int) string {
	return sessions.Cut(strings.Join(strings.Fields(text), " "), limit)
}

// prose returns the start of what somebody wrote, and marks where it was cut.
func prose(text string, limit int) string {
	text = strings.TrimSpace(strings.ReplaceAll(text, "\r\n", "\n"))
	if len(text) > limit {
		return sessions.Cut(text, limit) + "\n[The rest is on GitHub.]"
	}
	return text
}

// End returns the end of a text, within some bytes, in whole lines if it has several.
func End(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	text = text[len(text)-limit:]
	if _, whole, found := strings.Cut(text, "\n"); found && len(whole) > limit/2 {
		return whole
	}
	return strings.ToValidUTF8(text, "")
}

// webLink returns a link if a browser would only open a page for it, and otherwise nothing.
func webLink(text string) string {
	link, err := url.Parse(text)
	if err != nil || link.Host == "" || len(text) > linkLimit || strings.ContainsAny(text, " \t") {
		return ""
	}
	if link.Scheme != "https" && link.Scheme != "http" {
		return ""
	}
	return link.String()
}

// idOf returns a short id that the same facts always have.
func idOf(facts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(facts, "\x00")))
	return hex.EncodeToString(sum[:6])
}
