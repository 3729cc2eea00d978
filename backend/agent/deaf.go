package agent

import (
	"context"

	"switchboard/sessions"
)

// Deaf is the host of an agent that works for no session. It records nothing, and rejects every request.
type Deaf struct{}

func (Deaf) Text(sessions.EntryKind, string, string) {}
func (Deaf) Tool(string, sessions.Tool)              {}
func (Deaf) Notice(string)                           {}
func (Deaf) Todos([]sessions.Todo)                   {}
func (Deaf) Usage(sessions.Usage)                    {}
func (Deaf) State(sessions.AgentState)               {}

func (Deaf) Ask(context.Context, Request) <-chan Answer {
	answer := make(chan Answer, 1)
	answer <- Answer{Status: sessions.Rejected}
	return answer
}
