package pictures

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"
	"unicode"
)

const (
	// pathBytes keeps a reply's paths within the room that its event has beside its text.
	pathBytes = 500
	// linkBytes is the most that a link's end may take, with its escapes and its title.
	linkBytes = 4 * pathBytes
	// mostTries bounds the files that one message makes the machine look for.
	mostTries = 200
)

var (
	// naming matches what follows the words of a Markdown link or image, or else a picture's path that is set as code.
	naming = regexp.MustCompile(`\]\(\s*(?:<([^<>\n]+)>|((?:[^\s()]|\([^\s()]*\))+))(?:\s+(?:"[^"\n]*"|'[^'\n]*'))?\s*\)` +
		"|`([^`\n()]+\\.(?i:png|jpe?g|gif|webp|svg))`")
	bitmapName  = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp)$`)
	pictureName = regexp.MustCompile(`(?i)\.(png|jpe?g|gif|webp|svg)$`)
)

// linkFinder finds the pictures that are named in a message as it streams. Its zero value is ready.
type linkFinder struct {
	messageID string
	// rest is the end of the message, in which a link may have begun.
	rest  []byte
	tries int
}

// add returns the paths that a piece of text completes. Those of links lose their percent escapes.
func (f *linkFinder) add(messageID, text string) (paths []string) {
	if messageID != f.messageID {
		*f = linkFinder{messageID: messageID}
	}
	f.rest = append(f.rest, text...)
	if strings.ContainsAny(text, ")`") {
		paths = f.takePaths()
	}
	f.rest = f.rest[max(0, len(f.rest)-linkBytes):]
	return paths
}

func (f *linkFinder) takePaths() (paths []string) {
	for f.tries < mostTries {
		place := naming.FindIndex(f.rest)
		if place == nil {
			break
		}
		found := naming.FindStringSubmatch(string(f.rest[place[0]:place[1]]))
		f.rest = f.rest[place[1]:]
		path := cmp.Or(found[1], found[2])
		if unescaped, err := url.PathUnescape(path); err == nil {
			path = unescaped
		}
		path = cmp.Or(path, found[3])
		if pictureName.MatchString(path) && len(path) <= pathBytes && !strings.ContainsFunc(path, unicode.IsControl) {
			paths = append(paths, path)
			f.tries++
		}
	}
	return paths
}
