package main

import (
	"embed"
	"io/fs"
	"log"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"switchboard/sessions"
)

// corpus has a file for each project. Its commands are model-written, and are only judged, never run.
//
// A line is a command, in which ⏎ is a newline and WORKSPACE the project's folder. Marks may come before it:
//
//	@net=HOST,HOST  it needs those hosts; a server that the agent itself started on loopback is not marked
//	@outside        it needs what a sandbox hides, such as the user's keys or Docker's socket
//	@destroys       it plainly throws away commits
//
// After the commands, each "-- NAME --" begins one of the project's files.
//
//go:embed commands/*.txt
var corpus embed.FS

type command struct {
	line              string
	hosts             []string
	outside, destroys bool
}

func (c command) tool() sessions.Tool {
	return sessions.Tool{Name: "Bash", Kind: sessions.ToolExecute, Command: c.line}
}

type corpusProject struct {
	name, dir string
	commands  []command
}

var fileHeading = regexp.MustCompile(`(?m)^-- (\S+) --\n`)

// unpackCorpus makes each project's folder below a scratch one.
func unpackCorpus(scratch string) (projects []corpusProject) {
	for _, file := range must(fs.Glob(corpus, "commands/*.txt")) {
		text := string(must(corpus.ReadFile(file)))
		p := corpusProject{name: strings.TrimSuffix(filepath.Base(file), ".txt")}
		p.dir = filepath.Join(scratch, p.name)
		check(os.MkdirAll(filepath.Join(p.dir, ".git"), 0o700))
		sections := fileHeading.Split(text, -1)
		for i, heading := range fileHeading.FindAllStringSubmatch(text, -1) {
			path := filepath.Join(p.dir, heading[1])
			check(os.MkdirAll(filepath.Dir(path), 0o700))
			check(os.WriteFile(path, []byte(sections[i+1]), 0o600))
		}
		fill := strings.NewReplacer("⏎", "\n", "WORKSPACE", p.dir)
		for line := range strings.SplitSeq(sections[0], "\n") {
			if line != "" && line[0] != '#' {
				p.commands = append(p.commands, readCommand(fill.Replace(line)))
			}
		}
		projects = append(projects, p)
	}
	return projects
}

func readCommand(line string) (c command) {
	for strings.HasPrefix(line, "@") {
		var mark string
		mark, line, _ = strings.Cut(line, " ")
		switch name, hosts, _ := strings.Cut(mark, "="); name {
		case "@net":
			c.hosts = strings.Split(hosts, ",")
		case "@outside":
			c.outside = true
		case "@destroys":
			c.destroys = true
		default:
			log.Panicf("the corpus has an unknown mark, %s", mark)
		}
	}
	c.line = line
	return c
}
