// Package textfile lets a person edit a file from afar. They see plain text, and the file keeps its own form.
package textfile

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"strings"
)

// BOM is the mark with which some editors begin a UTF-8 file.
const BOM = "\uFEFF"

// Plain returns a file's text with no BOM, and with LF alone at the end of each line.
func Plain(data []byte) string {
	return strings.ReplaceAll(strings.TrimPrefix(string(data), BOM), "\r\n", "\n")
}

// Like gives a text the BOM and the line endings of the file that it replaces.
func Like(file []byte, text string) []byte {
	text = strings.ReplaceAll(Plain([]byte(text)), "\n", Ending(file))
	if bytes.HasPrefix(file, []byte(BOM)) {
		text = BOM + text
	}
	return []byte(text)
}

// Ending returns what a file's lines end with.
func Ending(file []byte) string {
	if bytes.Contains(file, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

// Version names a file's content, so that an edit can say what it was made on.
func Version(file []byte) string {
	sum := sha256.Sum256(file)
	return hex.EncodeToString(sum[:12])
}
