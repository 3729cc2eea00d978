package protocol

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

var stories = flag.Int("stories", 4, "how many random stories of edits, merges, rewinds and forks to tell")

// story is a session at work beside a teammate and its operator. Every edit leaves a word that says whose it is, such as
// own7, in a file of its own or in that author's part of shared.txt.
type story struct {
	*testing.T
	random   *rand.Rand
	m        *harness.Machine
	s        *harness.Session
	mate     string
	worktree bool
	steps    []string

	// own has the session's words by their places, and past what it had before each of its prompts.
	own  map[string]string
	past []checkpoint
	// mates and operators are the others' words, all of which must survive.
	mates, operators []string
}

type checkpoint struct {
	entryID string
	own     map[string]string
}

var word = regexp.MustCompile(`(own|mate|operator)\d+`)

func wordsIn(text string) []string {
	return slices.Compact(slices.Sorted(slices.Values(word.FindAllString(text, -1))))
}

func (st *story) word(author string) string { return fmt.Sprint(author, len(st.steps)) }

func (st *story) turn(command string) {
	id := st.s.Send("run " + command).TurnID
	st.s.Finish(id, sessions.Completed)
	for _, entry := range st.s.Transcript().Entries {
		if entry.TurnID == id && entry.Kind == sessions.UserEntry {
			st.past = append(st.past, checkpoint{entry.ID, maps.Clone(st.own)})
		}
		if entry.TurnID == id && entry.Tool != nil && entry.Tool.Status != sessions.ToolCompleted {
			st.Fatalf("%s: %s", command, entry.Tool.Output)
		}
	}
}

func (st *story) edit() {
	own := st.word("own")
	if st.random.IntN(2) == 0 {
		line := fmt.Sprint(1 + st.random.IntN(4))
		st.turn("sed -i '" + line + "s/.*/" + own + "/' shared.txt")
		st.own[line] = own
		return
	}
	file := fmt.Sprint("file", st.random.IntN(3))
	if st.own[file] != "" && st.random.IntN(2) == 0 {
		st.turn("rm " + file)
		delete(st.own, file)
		return
	}
	st.turn("echo " + own + " > " + file)
	st.own[file] = own
}

func (st *story) teammateCommits() {
	mate := st.word("mate")
	edit := "echo " + mate + " > by-teammate-" + fmt.Sprint(len(st.steps))
	if st.random.IntN(2) == 0 {
		edit = "sed -i '10a " + mate + "' shared.txt"
	}
	st.m.Shell(st.mate, edit+"; git add -A; git commit -qm theirs; git push -q")
	st.mates = append(st.mates, mate)
	if st.worktree {
		st.m.Shell(st.m.Workspace, "git pull -q --ff-only")
	}
}

func (st *story) operatorEdits() {
	if st.worktree {
		return
	}
	mine := st.word("operator")
	edit := []string{"echo " + mine + " > by-hand-" + fmt.Sprint(len(st.steps)), "echo " + mine + " >> shared.txt"}[st.random.IntN(2)]
	st.m.Shell(st.m.Workspace, edit)
	st.operators = append(st.operators, mine)
}

func (st *story) pull() {
	pull := "git pull -q --autostash --no-edit " + []string{"--rebase", "--no-rebase"}[st.random.IntN(2)] + " origin main"
	if st.random.IntN(2) == 0 {
		st.turn(pull)
	} else {
		st.m.Shell(st.s.Info().Workspace, pull)
	}
}

func (st *story) commit() {
	switch {
	case len(listed(st.s, params{"scope": "commit"})) == 0:
	case st.worktree && st.random.IntN(2) == 0:
		st.turn("git add -A; git commit -qm own")
	default:
		st.s.Do("git/commit", params{"message": "Work"})
	}
}

// back picks an earlier prompt, and makes the story as it was before that.
func (st *story) back() (entryID string, found bool) {
	if len(st.past) == 0 {
		return "", false
	}
	at := st.random.IntN(len(st.past))
	point := st.past[at]
	st.own, st.past = maps.Clone(point.own), st.past[:at]
	return point.entryID, true
}

func (st *story) rewind() {
	if entryID, found := st.back(); found {
		st.s.Do("session/navigate", params{"entryId": entryID, "files": true})
	}
}

func (st *story) fork() {
	parent := st.s
	method, p := "session/clone", parent.With()
	if st.worktree {
		p["worktree"], p["files"] = true, true
		if entryID, found := st.back(); found {
			method, p["entryId"] = "session/fork", entryID
		}
	}
	st.s = parent.Made(method, p)
	parent.Do("session/close")
}

// shown returns the words that the screen shows as added, and fails on any that it shows as removed.
func (st *story) shown() []string {
	var added strings.Builder
	for _, file := range listed(st.s) {
		patch := harness.Get[protocol.FilePatch](st.s.Operator, "changes/diff", st.s.With(params{"path": file.Path, "oldPath": file.OldPath}))
		for line := range strings.Lines(patch.Text) {
			if strings.HasPrefix(line, "+") {
				added.WriteString(line)
			}
			if strings.HasPrefix(line, "-") && word.MatchString(line) {
				st.Fatalf("after %v, %s loses %s", st.steps, file.Path, line)
			}
		}
	}
	return wordsIn(added.String())
}

func (st *story) land() string {
	if len(listed(st.s, params{"scope": "commit"})) > 0 {
		st.s.Do("git/commit", params{"message": "The rest"})
	}
	if st.worktree {
		equal(st.T, "the conflicts", harness.Get[protocol.MergeResult](st.s.Operator, "git/merge", st.s.With()).Conflicts, []string{})
	} else {
		st.m.Shell(st.m.Workspace, "git pull -q --autostash --no-edit --no-rebase")
	}
	return st.m.Git(st.m.Workspace, "grep", "-h", "", "main")
}

func TestWhatLandsIsWhatWasShown(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*stories) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			m, o := inRepository(t, "")
			m.Shell(m.Workspace, `seq 20 > shared.txt; git add -A; git commit -qm shared; git push -q
				git clone -q -b main ../remote.git ../mate; cat .git/config > ../mate/.git/config`)
			st := &story{T: t, random: rand.New(rand.NewPCG(seed, 0)), m: m, mate: m.Workspace + "/../mate", own: map[string]string{}}
			st.worktree = seed%2 == 1
			st.s = o.Create("scripted", params{"worktree": st.worktree})
			moves := map[string]func(){
				"edit": st.edit, "edit again": st.edit, "teammate": st.teammateCommits, "operator": st.operatorEdits,
				"pull": st.pull, "commit": st.commit, "rewind": st.rewind, "fork": st.fork,
			}
			names := slices.Sorted(maps.Keys(moves))
			for range 16 {
				name := names[st.random.IntN(len(names))]
				st.steps = append(st.steps, name)
				moves[name]()
			}
			own := slices.Sorted(maps.Values(st.own))
			equal(t, fmt.Sprint("the screen after ", st.steps), st.shown(), own)
			equal(t, fmt.Sprint("the base after ", st.steps), wordsIn(st.land()), slices.Sorted(slices.Values(slices.Concat(own, st.mates))))
			onDisk := slices.Sorted(slices.Values(slices.Concat(own, st.mates, st.operators)))
			equal(t, fmt.Sprint("the disk after ", st.steps), wordsIn(fmt.Sprint(filesIn(t, m.Workspace))), onDisk)
		})
	}
}
