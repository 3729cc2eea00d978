package policy

import (
	"slices"
	"testing"

	"switchboard/sessions"
)

func TestWhatALineDeletesIsFoundAfterItHasLeftAFolderAgain(t *testing.T) {
	for _, line := range []string{
		"cd app && rm -rf data", "(cd src && ls); (cd app && rm -rf data)", "cd src && ls && cd - && cd app && rm -rf data",
		"git -C src status && cd app && rm -rf data", "cd missing; cd app; rm -rf data", "bash -c 'cd src && ls' && cd app && rm -rf data",
		"pushd src && popd && cd app && rm -rf data",
	} {
		harm := HarmOf(Folder{Dir: "/home/ann/shop"}, sessions.Tool{Command: line})
		if !slices.Contains(harm.Removed, "/home/ann/shop/app/data") {
			t.Errorf("%s: got %v", line, harm)
		}
	}
	const winding = "(cd a); (cd b); (cd c); (cd d); (cd e); (cd f); (cd g); (cd app; rm -rf data)"
	if harm := HarmOf(Folder{Dir: "/home/ann/shop"}, sessions.Tool{Command: winding}); harm.Loss == "" {
		t.Errorf("a line with too many folders: got %v", harm)
	}
}
