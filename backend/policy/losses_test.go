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
	const apart = "(cd a && make); (cd b); (cd c); (cd d); (cd e); git -C f status; git -C g status; git -C h status; rm -f x.log"
	if harm := HarmOf(Folder{Dir: "/home/ann/shop"}, sessions.Tool{Command: apart}); harm.Loss != "" {
		t.Errorf("a line that comes back each time: got %v", harm)
	}
	const winding = "cd a; cd b; cd c; cd d; cd e; cd f; cd g; rm -rf data"
	if harm := HarmOf(Folder{Dir: "/home/ann/shop"}, sessions.Tool{Command: winding}); harm.Loss == "" {
		t.Errorf("a line with too many folders: got %v", harm)
	}
}
