package git

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Shown returns a path as text. One that is not UTF-8 is put in double quotes, with escapes such as \xe9.
func Shown(path string) string {
	if utf8.ValidString(path) {
		return path
	}
	return strconv.Quote(path)
}

// ShownAll is Shown for each of some paths. The result is never nil.
func ShownAll(paths []string) []string {
	shown := make([]string, len(paths))
	for i, path := range paths {
		shown[i] = Shown(path)
	}
	return shown
}

// Named returns the path that Shown gave some text for.
func Named(shown string) string {
	path, err := strconv.Unquote(shown)
	if err != nil || !strings.HasPrefix(shown, `"`) || utf8.ValidString(path) {
		return shown
	}
	return path
}
