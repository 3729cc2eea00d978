package model

import (
	"net/http"
	"testing"
	"time"
)

func FuzzFailure(f *testing.F) {
	f.Add(uint8(29), []byte(`{"error": {"message": "Slow down", "code": 429}}`), "1e300")
	f.Add(uint8(100), []byte(`[{"error": "no"}]`), "NaN")
	f.Fuzz(func(t *testing.T, status uint8, body []byte, wait string) {
		if f := reported(400+int(status), body); f.status != 400+int(status) || len(f.detail) > 4<<10 {
			t.Fatalf("got %+v", f)
		}
		if d := retryAfter(http.Header{"Retry-After-Ms": {wait}}); d < -1 || d > 365*24*time.Hour {
			t.Fatalf("it would wait %s", d)
		}
	})
}
