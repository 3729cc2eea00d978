package skills

import (
	"strings"
	"testing"
)

func FuzzFrontMatter(f *testing.F) {
	f.Add("\uFEFF---\r\nname: a\r\ndescription: Use when: this\r\nargument-hint: [x] y\r\n---\r\nBody $ARGUMENTS")
	f.Add("---\ndescription: >\n  folded\n---")
	f.Fuzz(func(t *testing.T, data string) {
		text, err := decode(data)
		for _, strict := range []bool{true, false} {
			if d, bad := parse(text, strict); err == nil && bad == nil && (!strings.HasSuffix(strings.TrimSpace(text), d.body) || strings.Contains(d.Description, "\n")) {
				t.Fatalf("%q reads as %+v", text, d)
			}
		}
	})
}

func FuzzDraft(f *testing.F) {
	f.Add("Here:\r\n```md\r\n---\r\nname: a\r\ndescription: b\r\n---\r\n```sh\r\nc\r\n```\r\n```\r\nDone")
	f.Fuzz(func(t *testing.T, reply string) {
		if name, text, err := validate(unwrap(reply)); err == nil {
			if again, _, err := validate(text); err != nil || again != name {
				t.Fatalf("the draft %q cannot be saved: %v", text, err)
			}
		}
	})
}
