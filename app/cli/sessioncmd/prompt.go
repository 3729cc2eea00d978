package sessioncmd

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/internal/fault"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// promptFlags is what `run` and `send` share.
type promptFlags struct {
	images  []string
	files   []string
	editor  editorFlags
	verbose bool
	// optional is set if there is a prompt even when none is typed.
	optional bool
}

func (p *promptFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&p.images, "image", nil, "attach the image in `FILE`; may be repeated")
	cmd.Flags().StringArrayVar(&p.files, "attach", nil, "attach any `FILE` of up to 50 MiB, for the agent to read; may be repeated")
	p.editor.register(cmd)
	cmdflag.Verbose(cmd, &p.verbose)
}

// prepare reads the prompt, from stdin if it is "-", and uploads its images and files.
func (p *promptFlags) prepare(ctx context.Context, hub *connection.Hub, words []string) (protocol.StartTurnParams, error) {
	turn := protocol.StartTurnParams{TurnID: connection.NewID()}
	var err error
	turn.Text, err = input.TextOrStdin(strings.Join(words, " "))
	if err != nil {
		return turn, err
	}
	if strings.TrimSpace(turn.Text) == "" && len(p.images)+len(p.files) == 0 && !p.optional {
		return turn, fault.Invalid.Errorf("the prompt is empty")
	}
	turn.Context, err = p.editor.read()
	if err != nil {
		return turn, err
	}
	if count := len(p.images) + len(p.files); count > sessions.AttachmentLimit {
		return turn, fault.TooLarge.Errorf("%d images and files are past the limit of %d in a turn", count, sessions.AttachmentLimit)
	}
	images, err := uploadAll(ctx, hub, sessions.ImageAttachment, p.images)
	if err != nil {
		return turn, err
	}
	files, err := uploadAll(ctx, hub, sessions.FileAttachment, p.files)
	turn.Attachments = slices.Concat(images, files)
	return turn, err
}

func uploadAll(ctx context.Context, hub *connection.Hub, kind string, paths []string) ([]protocol.AttachmentInput, error) {
	var all []protocol.AttachmentInput
	for _, path := range paths {
		blobID, err := hub.UploadFile(ctx, kind, path)
		if err != nil {
			return nil, fmt.Errorf("attaching %s: %w", path, err)
		}
		all = append(all, protocol.AttachmentInput{Type: kind, Name: filepath.Base(path), BlobID: blobID})
	}
	return all, nil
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
