//go:build unix

package authorship

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// holds counts the objects of the store that have a text.
func (f fixture) holds(text string) string {
	return f.sh(fmt.Sprintf(`for store in '%s'/snapshots/*; do git --git-dir="$store" cat-file --batch-all-objects --batch; done | grep -ac %s || true`,
		f.home, text))
}

func TestSnapshotsArePrivateAndGoWithAPurge(t *testing.T) {
	f := committed(t, "")
	f.sh("echo first-secret > secret; chmod 600 secret")
	kept := f.repository()
	f.turn("echo second-secret > secret")
	equal(t, f.repository(), kept)
	equal(t, f.sh("find '"+f.home+"/snapshots' -perm /077"), "")

	f.sh("rm secret")
	f.with(func(t Tracker, now State) { check(f.t, t.Append("other", first(now.Files, now.Head))) })
	equal(t, f.holds("secret$"), "2")
	check(t, f.stores.Purge(t.Context(), "s"))
	equal(t, []string{f.holds("secret$"), f.holds("^one")}, []string{"0", "1"})
	check(t, f.stores.Purge(t.Context(), "other"))
	equal(t, f.stored(), 0)
}

func TestAFileThatGrowsIsKeptAsItsDifferences(t *testing.T) {
	f := plain(t, "")
	database := make([]byte, 2<<20)
	random := rand.NewChaCha8([32]byte{})
	_, _ = random.Read(database)
	write := func() { check(t, os.WriteFile(filepath.Join(f.root, "db"), database, 0o644)) }
	write()
	first, original := f.mark(true), f.disk()
	for turn := range 30 {
		_, _ = random.Read(database[turn*4096:][:100])
		write()
		f.mark(true)
	}
	// Packing goes on in the background, and the next change begins it again.
	for deadline := time.Now().Add(time.Minute); f.stored() > 10*int64(len(database)); time.Sleep(50 * time.Millisecond) {
		f.turn("date +%N > tick")
		if time.Now().After(deadline) {
			t.Fatalf("the store takes %d bytes", f.stored())
		}
	}
	f.rewind(first)
	equal(t, f.disk(), original)
}

func TestWhatIsPastTheLimitIsNamedAndNotReadAgain(t *testing.T) {
	f := committed(t, "")
	f.sh("for n in 1 2 3; do dd of=big$n bs=1048576 seek=5$n count=0; done; mkdir node_modules; echo p > node_modules/p; sleep 0.1")
	f.turn("")
	size := f.stored()
	f.turn("echo fix > fix.txt")
	f.with(func(_ Tracker, now State) { equal(t, now.Snapshot.Notes.Skipped(), []string{"big3", "node_modules"}) })
	equal(t, []any{f.changes(), f.stored()-size < 10<<10}, []any{"a:fix.txt", true})
}

func TestAStoppedSnapshotLeavesNothing(t *testing.T) {
	f := committed(t, "")
	f.turn("")
	size := f.stored()
	f.sh("for n in 1 2; do dd of=big$n bs=1048576 seek=6$n count=0; done")
	folder, err := f.stores.Open(t.Context(), f.root)
	check(t, err)
	defer folder.Close()
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		_, err := folder.Take(ctx)
		ended <- err
	}()
	for f.stored() < size+1<<20 {
		time.Sleep(time.Millisecond)
	}
	stop()
	equal(t, []any{errors.Is(<-ended, context.Canceled), f.stored()}, []any{true, size})
}

func TestGitLFSFilesAreKeptByTheirPointers(t *testing.T) {
	f := committed(t, "git lfs install --local >/dev/null; git lfs track '*.bin' >/dev/null; head -c 3000000 /dev/urandom > model.bin")
	first := f.disk()
	f.turn("touch model.bin")
	equal(t, []any{f.changes(), f.stored() < 100<<10}, []any{"", true})
	before, _ := f.turn("echo small > model.bin")
	equal(t, f.halves(), "m:model.bin |")
	check(t, f.commit(choice{}))
	equal(t, strings.Contains(f.sh("git show HEAD:model.bin"), "size 6"), true)
	f.rewind(before)
	equal(t, f.disk(), first)
}

func TestGitCryptsSecretsAreCommittedEncrypted(t *testing.T) {
	f := committed(t, "git-crypt init >/dev/null 2>&1; echo 'secret filter=git-crypt diff=git-crypt' > .gitattributes; seq 5 > secret")
	f.sh("sed -i s/1/half/ secret")
	f.turn("sed -i s/5/plaintext/ secret")
	equal(t, f.halves(), "m:secret~ | m:secret~")
	check(t, f.commit(choice{}))
	equal(t, f.sh("git cat-file --batch-all-objects --batch | grep -ac plaintext || true"), "0")
	equal(t, f.sh("git cat-file --filters HEAD:secret"), "1\n2\n3\n4\nplaintext")
}
