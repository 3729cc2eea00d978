package export

import (
	"bytes"
	"encoding/json"
	"testing"

	"switchboard/e2e/doubles/loggen"
	"switchboard/internal/fault"
	"switchboard/internal/jsonrpc"
	"switchboard/sessions"
)

func archiveOf(length int) sessions.Archive {
	folded := sessions.Fold(loggen.Log(1, "s", length))
	return sessions.Archive{Format: sessions.ArchiveFormat, Session: folded.Session, Entries: folded.Entries, Turns: folded.Turns, Interactions: folded.Interactions}
}

// FuzzArchive holds whatever can be imported to being fit for export.
func FuzzArchive(f *testing.F) {
	for _, length := range []int{1, 12, 30} {
		data, _ := json.Marshal(archiveOf(length))
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		a, err := loggen.ReadArchive(data)
		if fault.KindOf(err) == fault.Invalid {
			return
		}
		a.BlobIDs()
		if _, err := htmlOf(a); err != nil || len(markdownOf(a)) == 0 {
			t.Fatalf("it cannot be exported: %v", err)
		}
	})
}

func FuzzTextStaysText(f *testing.F) {
	f.Add("<script>x</script> ![a](https://b/c) [d](javascript:e)\n```\n</pre><img src=x>")
	f.Fuzz(func(t *testing.T, text string) {
		a := archiveOf(1)
		plain, _ := htmlOf(a)
		a.Session.Name, a.Session.LeafID = text, "2"
		a.Entries = []sessions.Entry{{ID: "1", Kind: sessions.UserEntry, Text: text}, {ID: "2", ParentID: "1", Kind: sessions.AssistantEntry, Text: text}}
		page, err := htmlOf(a)
		for _, active := range []string{"<script", "<img", "<iframe", `href="javascript:`} {
			if err != nil || bytes.Count(bytes.ToLower(page), []byte(active)) > bytes.Count(plain, []byte(active)) {
				t.Fatalf("the page has %s: %v", active, err)
			}
		}
	})
}

func branchOf(a sessions.Archive) sessions.Source {
	a.Entries = sessions.Path(a.Entries, a.Session.LeafID)
	return a.Source()
}

func htmlOf(a sessions.Archive) ([]byte, error) {
	var page bytes.Buffer
	err := HTML(branchOf(a), &page)
	return page.Bytes(), err
}

func markdownOf(a sessions.Archive) []byte {
	var text bytes.Buffer
	if Markdown(branchOf(a), &text) != nil {
		return nil
	}
	return text.Bytes()
}

func TestASourceIsWrittenAsTheWholeArchiveWouldBe(t *testing.T) {
	a := archiveOf(300)
	a.Blobs = map[string][]byte{"picture": {1, 2, 3, 4}}
	a.Entries[0].Attachments = []sessions.Attachment{{BlobID: "picture"}}
	a.Team = &sessions.TeamRun{}
	a.Cost = map[string]float64{"USD": 1}
	var streamed bytes.Buffer
	whole, _ := jsonrpc.Marshal(a)
	if err := a.Source().WriteJSON(&streamed); err != nil || !bytes.Equal(streamed.Bytes(), whole) {
		t.Errorf("%v: got\n%s\nwant\n%s", err, streamed.Bytes(), whole)
	}
}
