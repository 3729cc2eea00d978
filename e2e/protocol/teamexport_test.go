package protocol

import (
	"testing"

	"switchboard/e2e/doubles/loggen"
	"switchboard/e2e/harness"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

func exported(t *testing.T, s *harness.Session) sessions.Archive {
	archive, err := loggen.ReadArchive(s.Export("json"))
	must(t, err)
	return archive
}

func TestARunsExportHoldsItsMembers(t *testing.T) {
	roster := `{"name": "a", "purpose": "\nwrite a.txt from a\nusage\noutput 40000"}, {"name": "b", "purpose": "\nwrite b.txt from b\nusage"}`
	r := startTeam(staffed(t, roster, "", "").StartHere("laptop"), params{"mix": []string{"a", "b"}})
	r.ends(sessions.Completed)

	archive := exported(t, r.Session)
	equal(t, "the members and their cost", []any{len(archive.Members), archive.Cost}, []any{2, map[string]float64{"USD": 0.36}})
	a := archive.Members[0]
	equal(t, "a's conversation", a.Entries, r.member("a").Transcript().Entries)
	equal(t, "its long output", len(archive.Blobs[a.Archive().BlobIDs()[0]]), 40000)
	contains(t, a.Changes[0].Diff, "a.txt", "+from a")

	imported := team{Session: r.Made("session/import", r.Importing(r.Export("json")))}
	equal(t, "the same file again", r.Made("session/import", r.Importing(r.Export("json"))).ID, imported.ID)
	member := imported.member("a")
	equal(t, "an imported member", []any{member.Info().ParentID, member.Info().Member == nil}, []any{imported.ID, true})
	equal(t, "its conversation", member.Texts(), r.member("a").Texts())
	equal(t, "who did the first attempt", imported.Transcript().Team.Attempts[0].SessionID != r.Transcript().Team.Attempts[0].SessionID, true)
	equal(t, "its cost", harness.Get[protocol.TeamReport](r.Operator, "team/get", imported.With()).Results[0].Usage.Cost, 0.18)
	tools := imported.Entries(sessions.ToolEntry)
	contains(t, tools[len(tools)-1].Tool.Diff, "+from b")
	equal(t, "the cost in its own export", exported(t, imported.Session).Cost, archive.Cost)
}
