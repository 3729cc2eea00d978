package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	fenced     = regexp.MustCompile("(?ms)^ *```.*?^ *```")
	inlineCode = regexp.MustCompile("``.*?``|`[^`\n]*`")
	link       = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	heading    = regexp.MustCompile(`(?m)^#+ (.*)$`)
	// dropped is what GitHub leaves out of a heading's anchor.
	dropped = regexp.MustCompile(`[^\pL\pN _-]`)
)

func prose(t *testing.T, path string) string {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return fenced.ReplaceAllString(string(page), "")
}

func anchors(page string) (all []string) {
	for _, found := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(dropped.ReplaceAllString(strings.ToLower(strings.TrimSpace(found[1])), ""), " ", "-"))
	}
	return all
}

func TestEveryLinkInTheDocsLeadsSomewhereAndEveryPageIsLinked(t *testing.T) {
	t.Chdir("../..")
	top, _ := filepath.Glob("*.md")
	manual, _ := filepath.Glob("docs/*.md")
	if len(top) == 0 || len(manual) == 0 {
		t.Fatal("the docs were not found")
	}
	linked := map[string]bool{}
	anchorsOf := map[string][]string{}
	for _, page := range slices.Concat(top, manual) {
		anchorsOf[page] = anchors(prose(t, page))
	}
	for _, page := range slices.Concat(top, manual) {
		for _, found := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose(t, page), ""), -1) {
			name, anchor, _ := strings.Cut(found[1], "#")
			if strings.Contains(name, "://") {
				continue
			}
			target := page
			if name != "" {
				target = filepath.Join(filepath.Dir(page), name)
				linked[target] = true
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(anchorsOf[target], anchor) {
				t.Errorf("%s links to %s, which is not there", page, found[1])
			}
		}
	}
	for _, page := range manual {
		if !linked[page] {
			t.Errorf("nothing links to %s", page)
		}
	}
}
