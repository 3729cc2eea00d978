package jsonrpc

import (
	"bytes"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

type sink struct{ bytes.Buffer }

func (*sink) Close() error { return nil }

// FuzzLines holds a peer to finding the same lines however they are cut up, and to answering only in JSON.
func FuzzLines(f *testing.F) {
	f.Add(`{"jsonrpc":"2.0","id":1,"method":"a","params":[]}` + "\r\n\n junk\n" + `{"id":1,"error":{"code":1,"data":7}}` + "\n{\"id\":")
	f.Fuzz(func(t *testing.T, input string) {
		var got, want []string
		for line := range strings.SplitSeq(input, "\n") {
			if line = strings.TrimSpace(line); line != "" {
				want = append(want, line)
			}
		}
		transport := Lines(io.NopCloser(iotest.OneByteReader(strings.NewReader(input))), new(sink), len(input))
		for line, err := transport.Read(); err == nil; line, err = transport.Read() {
			got = append(got, string(line))
		}
		if !slices.Equal(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
		var out sink
		_ = NewPeer(Lines(io.NopCloser(strings.NewReader(input)), &out, len(input)), Options{}).Run(t.Context())
		for line := range bytes.Lines(out.Bytes()) {
			if !json.Valid(line) {
				t.Fatalf("it answered %q", line)
			}
		}
	})
}
