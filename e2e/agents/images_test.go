//go:build agents

package agents

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/png"
	"testing"

	"switchboard/e2e/harness"
	"switchboard/sessions"
)

func TestTheModelIsToldThatSlicesBelongTogether(t *testing.T) {
	only(t, func(t *testing.T, r *rig) {
		var page bytes.Buffer
		harness.Must(t, png.Encode(&page, image.NewGray(image.Rect(0, 0, 320, 5000))))
		attached := []object{{"type": "image", "data": base64.StdEncoding.EncodeToString(page.Bytes())}}
		s := r.open()
		s.Finish(s.Send("Read this page.", harness.Params{"attachments": attached}).TurnID, sessions.Completed)
		r.model.wantHeard("pictures are overlapping slices, in order, of one image of 320")
	}, "claude", "codex")
}
