package workspace

import (
	"bytes"
	"encoding/base64"
	"io"
	"net/http"
	"slices"
	"strings"

	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// LargestImage is the size past which a picture is not sent.
	LargestImage = 4 << 20
	longestText  = 1 << 20
)

// Describe returns a file as a picture or as text, if it is either.
func Describe(file io.Reader, size int64) (protocol.FileContent, error) {
	content := protocol.FileContent{Bytes: size}
	start, err := io.ReadAll(io.LimitReader(file, LargestImage))
	if err != nil {
		return content, err
	}
	kind := http.DetectContentType(start)
	if slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, kind) {
		if size <= LargestImage {
			content.Image = "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(start)
		}
		return content, nil
	}
	if bytes.IndexByte(start, 0) < 0 {
		content.Text = new(strings.ToValidUTF8(sessions.Cut(string(start), longestText), "\uFFFD"))
		content.Truncated = size > longestText
	}
	return content, nil
}
