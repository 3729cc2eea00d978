package presets

import (
	"bytes"
	"slices"
	"testing"
)

const qwenLog = `{"message":{"parts":[{"functionCall":{"id":"a","name":"write_file","args":{"file_path":"x.go","command":1}}}]}}
{"message":{"parts":[{"functionCall":{"id":"b","name":"run_shell_command","args":{"command":"false"}}}]}}
not JSON
{"message":{"parts":[{"functionResponse":{"id":"b","response":{"error":"Exit code 1"}}}]}}
{"message":{"parts":[{"functionResponse":{"id":"a","response":{"error":"` +
	`background agents cannot prompt for confirmation. The tool call was denied."}}}]}}`

func TestOnlyCallsThatQwenCouldNotAskAboutAreRefusals(t *testing.T) {
	got := qwenRefusals([]byte(qwenLog))
	if want := []string{"write_file x.go"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzQwenRefusals(f *testing.F) {
	f.Add([]byte(qwenLog))
	f.Fuzz(func(t *testing.T, log []byte) {
		if refused := qwenRefusals(log); len(refused) > bytes.Count(log, []byte("{")) {
			t.Errorf("found %d refusals, which is more than the log has objects", len(refused))
		}
	})
}
