// Protogen writes the protocol's TypeScript types, and the references of the protocol, the command line and config.yaml.
// It is run from the root of the repository.
package main

import (
	"errors"
	"log"
	"os"
	"reflect"

	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// notification is a message that the hub sends unasked.
type notification struct {
	name   string
	params reflect.Type
}

// read gathers the protocol.
func read() *reference {
	p := &reference{
		methods: protocol.All(),
		notifications: []notification{
			{"hub/changed", reflect.TypeFor[protocol.Changes]()},
			{"session/appended", reflect.TypeFor[protocol.Appended]()},
			{"session/removed", reflect.TypeFor[protocol.Removed]()},
		},
		types: map[string]*namedType{}, sources: map[string]*source{},
	}
	for _, m := range p.methods {
		p.refer(m.Params)
		p.refer(m.Result)
	}
	for _, n := range p.notifications {
		p.refer(n.params)
	}
	p.refer(reflect.TypeFor[fault.Kind]())
	return p
}

func main() {
	p := read()
	if err := errors.Join(
		os.WriteFile("frontend/src/protocol.gen.ts", p.typescript(), 0o644),
		os.WriteFile("docs/protocol.md", p.markdown(), 0o644),
		os.WriteFile("docs/cli.md", commandReference(), 0o644),
		os.WriteFile("docs/config.md", p.settingReference(), 0o644),
	); err != nil {
		log.Fatal(err)
	}
}
