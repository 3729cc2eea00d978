package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"switchboard/e2e/doubles/snapshot"
	"switchboard/sessions"
)

// schema is the protocol without its prose. The names of types do not cross the wire, so only their shapes are compared.
type schema struct {
	Routes        []string             `json:"routes"`
	Methods       map[string]signature `json:"methods"`
	Notifications map[string]string    `json:"notifications"`
	// The fields of each event's payload.
	Events map[string][]string `json:"events"`
	// An optional field's name ends in a question mark.
	Objects map[string]map[string]string `json:"objects"`
	Words   map[string][]string          `json:"words"`
}

type signature struct {
	Role   string `json:"role"`
	Where  string `json:"where"`
	Params string `json:"params"`
	Result string `json:"result"`
}

func schemaNow(t *testing.T) schema {
	p := read()
	s := schema{nil, map[string]signature{}, map[string]string{}, map[string][]string{}, map[string]map[string]string{}, map[string][]string{}}
	for _, m := range p.methods {
		s.Methods[m.Name] = signature{string(m.Role), string(m.Route), p.refer(m.Params), p.refer(m.Result)}
	}
	for _, n := range p.notifications {
		s.Notifications[n.name] = p.refer(n.params)
	}
	for name, named := range p.types {
		for _, value := range named.values {
			s.Words[name] = append(s.Words[name], strings.Trim(value, `"`))
		}
		if named.values == nil {
			s.Objects[name] = map[string]string{}
		}
		for _, f := range named.fields {
			s.Objects[name][f.label()] = f.kind
		}
	}
	for _, kind := range s.Words["EventType"] {
		s.Events[kind] = sessions.EventType(kind).Fields()
	}
	// A ServeMux does not list its patterns.
	files, _ := filepath.Glob("hub/*.go")
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range regexp.MustCompile(`\.Handle(?:Func)?\("([A-Z]+ /[^"]*)"`).FindAllStringSubmatch(string(text), -1) {
			s.Routes = append(s.Routes, found[1])
		}
	}
	slices.Sort(s.Routes)
	s.Routes = slices.Compact(s.Routes)
	return s
}

type comparison struct {
	was, now schema
	seen     map[string]bool
	broken   []string
}

func (c *comparison) fail(format string, args ...any) {
	c.broken = append(c.broken, fmt.Sprintf(format, args...))
}

func brokenPromises(was, now schema) []string {
	c := &comparison{was, now, map[string]bool{}, snapshot.Gone("there is no route ", was.Routes, now.Routes)}
	for name, before := range was.Methods {
		switch after, kept := now.Methods[name]; {
		case !kept:
			c.fail("%s is gone", name)
		case before.Role != after.Role || before.Where != after.Where:
			c.fail("%s has another role or place", name)
		default:
			c.compare(name+" params", before.Params, after.Params, true)
			c.compare(name+" result", before.Result, after.Result, false)
		}
	}
	for name, before := range was.Notifications {
		c.compare(name, before, now.Notifications[name], false)
	}
	for kind, before := range was.Events {
		c.broken = append(c.broken, snapshot.Gone("the event "+kind+" has lost ", before, now.Events[kind])...)
	}
	c.compare("an error's kind", "ErrorKind", "ErrorKind", false)
	return c.broken
}

var collection = regexp.MustCompile(`^(?:(.+)\[\]|Record<string, (.+)>)$`)

// compare checks one type, which clients either send or receive.
func (c *comparison) compare(at, was, now string, sent bool) {
	before, after := collection.FindStringSubmatch(was), collection.FindStringSubmatch(now)
	switch key := fmt.Sprint(was, " ", now, " ", sent); {
	case before != nil && after != nil && (before[1] == "") == (after[1] == ""):
		c.compare(at+"[]", before[1]+before[2], after[1]+after[2], sent)
	case c.was.Words[was] != nil && c.now.Words[now] != nil:
		c.broken = append(c.broken, snapshot.Gone(at+" can no longer be ", c.was.Words[was], c.now.Words[now])...)
	case c.was.Objects[was] != nil && c.now.Objects[now] != nil:
		if !c.seen[key] {
			c.seen[key] = true
			c.compareFields(at, c.was.Objects[was], c.now.Objects[now], sent)
		}
	case was != now || c.was.Words[was] != nil || c.was.Objects[was] != nil:
		c.fail("%s was %s, and is %q", at, was, now)
	}
}

func (c *comparison) compareFields(at string, was, now map[string]string, sent bool) {
	for label, kind := range was {
		name, optional := strings.CutSuffix(label, "?")
		after := now[name] + now[name+"?"]
		switch {
		case after == "":
			c.fail("%s.%s is gone", at, name)
		case !sent && !optional && now[name] == "":
			c.fail("%s.%s may now be missing", at, name)
		default:
			c.compare(at+"."+name, kind, after, sent)
		}
	}
	for label := range now {
		if sent && !strings.HasSuffix(label, "?") && was[label] == "" {
			c.fail("%s.%s is now required", at, label)
		}
	}
}

func TestTheSnapshotOfTheProtocolIsOnlyAddedTo(t *testing.T) {
	t.Chdir("../..")
	snapshot.Check(t, "build/protogen/testdata/protocol.json", schemaNow(t), brokenPromises)
}

func TestWhichChangesBreakTheProtocol(t *testing.T) {
	t.Chdir("../..")
	was := schemaNow(t)
	for want, change := range map[string]func(*schema){
		"": func(s *schema) {
			s.Objects["Renamed"] = map[string]string{"time": "string", "more": "number"}
			s.Methods["hub/ping"] = signature{"viewer", "this hub", "ProgramParams", "Renamed"}
			s.Methods["hub/new"], s.Words["Role"] = s.Methods["hub/ping"], append(s.Words["Role"], "guest")
		},
		"hub/ping is gone":                    func(s *schema) { delete(s.Methods, "hub/ping") },
		"hub/ping has another role":           func(s *schema) { s.Methods["hub/ping"] = signature{"admin", "this hub", "None", "PingResult"} },
		"result.time is gone":                 func(s *schema) { s.Objects["PingResult"] = map[string]string{} },
		"result.time may now be missing":      func(s *schema) { s.Objects["PingResult"] = map[string]string{"time?": "string"} },
		`result.time was string, and is "num`: func(s *schema) { s.Objects["PingResult"]["time"] = "number" },
		"params.why is now required":          func(s *schema) { s.Objects["RestartParams"]["why"] = "string" },
		"params.now is now required":          func(s *schema) { s.Objects["RestartParams"]["now"] = "boolean" },
		"can no longer be invalid":            func(s *schema) { s.Words["ErrorKind"] = s.Words["ErrorKind"][1:] },
		"turn.finished has lost turn":         func(s *schema) { s.Events["turn.finished"] = nil },
		"there is no route GET /healthz":      func(s *schema) { s.Routes = nil },
		"session/removed was":                 func(s *schema) { delete(s.Notifications, "session/removed") },
	} {
		now := schemaNow(t)
		change(&now)
		if got := strings.Join(brokenPromises(was, now), "\n"); !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
