package memory

import "testing"

func FuzzSummary(f *testing.F) {
	f.Add("Here {it} is:\n```json\n" + `{"memories": [{"text": "Tabs", "confidence": 7, "tags": ["A", 1]}, 3]}` + "\n```")
	f.Fuzz(func(t *testing.T, reply string) {
		drawn, _ := readSummary(reply)
		for _, m := range drawn {
			if len(drawn) > summaryLimit || m.Text == "" || m.Layer != Soft || m.Confidence < 0 || m.Confidence >= 1 {
				t.Fatalf("it drew %+v", drawn)
			}
		}
	})
}
