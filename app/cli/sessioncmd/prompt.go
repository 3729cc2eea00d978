package sessioncmd

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/internal/fault"
	"switchboard/sessions/protocol"
)

// promptFlags is what `run` and `send` share.
type promptFlags struct {
	images  []string
	editor  editorFlags
	verbose bool
	// optional is set if there is a prompt even when none is typed.
	optional bool
}

func (p *promptFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&p.images, "image", nil, "attach the image in `FILE`; may be repeated")
	p.editor.register(cmd)
	cmdflag.Verbose(cmd, &p.verbose)
}

// prepare reads the prompt, from stdin if it is "-", and uploads its images.
func (p *promptFlags) prepare(ctx context.Context, hub *connection.Hub, words []string) (protocol.StartTurnParams, error) {
	turn := protocol.StartTurnParams{TurnID: connection.NewID()}
	var err error
	turn.Text, err = input.TextOrStdin(strings.Join(words, " "))
	if err != nil {
		return turn, err
	}
	if strings.TrimSpace(turn.Text) == "" && len(p.images) == 0 && !p.optional {
		return turn, fault.Invalid.Errorf("the prompt is empty")
	}
	turn.Context, err = p.editor.read()
	if err != nil {
		return turn, err
	}
	for _, path := range p.images {
		blobID, err := uploadImage(ctx, hub, path)
		if err != nil {
			return turn, fmt.Errorf("attaching %s: %w", path, err)
		}
		turn.Attachments = append(turn.Attachments, protocol.AttachmentInput{
			Type:   "image",
			Name:   filepath.Base(path),
			BlobID: blobID,
		})
	}
	return turn, nil
}

func uploadImage(ctx context.Context, hub *connection.Hub, path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", fault.Invalid.Errorf("%v", err)
	}
	defer file.Close()
	return hub.Upload(ctx, "image/*", file)
}

// toolsValue is a flag that takes names of tools. Its list is nil until it is given, and then may be empty.
type toolsValue struct{ names *[]string }

func (v toolsValue) String() string { return strings.Join(*v.names, ",") }

func (v toolsValue) Type() string { return "NAMES" }

func (v toolsValue) Set(list string) error {
	if *v.names == nil {
		*v.names = []string{}
	}
	*v.names = append(*v.names, strings.Fields(strings.ReplaceAll(list, ",", " "))...)
	return nil
}
