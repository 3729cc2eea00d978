package acp

import (
	"encoding/base64"
	"encoding/json"

	sdk "github.com/coder/acp-go-sdk"

	"switchboard/sessions"
)

// imagesInResult returns, in base64, the images of an MCP tool's result that an agent passes on only in its raw form, as Codex does.
// rest is the text beside them.
func imagesInResult(raw json.RawMessage) (images []string, rest string) {
	var output struct {
		Result struct {
			Content []struct{ Type, Text, Data string }
		}
	}
	// An output of another shape has none.
	_ = json.Unmarshal(raw, &output)
	for _, block := range output.Result.Content {
		if block.Type == "image" {
			images = append(images, block.Data)
		}
		rest = paragraphs(rest, block.Text)
	}
	return images, rest
}

// showImages puts a call's images in its entry, just before that is completed. The caller holds mu.
func (c *conversation) showImages(id string, t *call) {
	if c.options.Gallery == nil || len(t.images) == 0 {
		return
	}
	running := t.Tool
	running.Status = sessions.ToolRunning
	c.host.Tool(id, running)
	for _, image := range t.images {
		problem := show(image, func(data []byte) error { return c.options.Gallery.ShowInCall(id, data) })
		t.Output = paragraphs(t.Output, problem)
	}
}

// say adds a block to a reply or to reasoning. The caller holds mu.
func (c *conversation) say(kind sessions.EntryKind, messageID string, block sdk.ContentBlock) {
	if block.Image == nil || kind != sessions.AssistantEntry || c.options.Gallery == nil {
		c.host.Text(kind, messageID, textOf(block))
		return
	}
	// The image needs a reply to be in.
	c.host.Text(kind, messageID, "\n\n")
	c.host.Text(kind, messageID, show(block.Image.Data, c.options.Gallery.ShowInReply))
}

// show returns the words that stand for an image if that cannot be shown.
func show(encoded string, add func(data []byte) error) (problem string) {
	data, err := base64.StdEncoding.DecodeString(encoded)
	if err == nil {
		err = add(data)
	}
	if err != nil {
		return "[An image was left out: " + err.Error() + "]"
	}
	return ""
}
