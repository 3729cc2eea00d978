package demo

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"

	"switchboard/app/daemon"
	"switchboard/app/homedir"
	"switchboard/backend/builtin"
	"switchboard/hub/client"
	"switchboard/sessions/protocol"
)

//go:embed all:project
var project embed.FS

// Serve is the whole of the process that Start runs, and moves that process's home folder. It prints
// the demo's folder when it is ready, and removes it once stdin or ctx ends or a client stops it.
func Serve(ctx context.Context) (err error) {
	dir, err := os.MkdirTemp("", "switchboard-demo-")
	if err != nil {
		return fmt.Errorf("making the demo's folder: %w", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	if dir, err = filepath.Abs(dir); err != nil {
		return err
	}
	home, workspace := homeIn(dir), filepath.Join(dir, "greeter")
	if err := errors.Join(os.Setenv("HOME", dir), os.Setenv("USERPROFILE", dir), makeHome(home), makeRepository(workspace)); err != nil {
		return fmt.Errorf("filling the demo's folder: %w", err)
	}

	ctx, stop := context.WithCancel(ctx)
	defer stop()
	// A read of stdin cannot be canceled, so this lasts as long as the process.
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	var opening error
	err = daemon.Serve(ctx, home, daemon.Options{
		Name: "demo", Model: scripted{}, Log: slog.New(slog.DiscardHandler),
		Ready: func(homedir.Address) {
			if opening = openSessions(ctx, home, workspace); opening == nil {
				_, opening = fmt.Println(dir)
			}
			if opening != nil {
				stop()
			}
		},
	})
	return errors.Join(err, opening)
}

func makeHome(home homedir.Home) error {
	if err := os.Mkdir(string(home), 0o700); err != nil {
		return err
	}
	return os.WriteFile(home.ConfigFile(), []byte("default_agent: "+builtin.Name+"\ndefault_mode: ask\nauto_titles: false\n"), 0o600)
}

// makeRepository writes the little that git asks of a repository, since git may not be installed.
func makeRepository(dir string) error {
	files, err := fs.Sub(project, "project")
	if err != nil {
		return err
	}
	git := filepath.Join(dir, ".git")
	return errors.Join(os.CopyFS(dir, files), os.MkdirAll(filepath.Join(git, "objects"), 0o700), os.MkdirAll(filepath.Join(git, "refs"), 0o700),
		os.WriteFile(filepath.Join(git, "HEAD"), []byte("ref: refs/heads/main\n"), 0o600))
}

func openSessions(ctx context.Context, home homedir.Home, workspace string) error {
	hub, err := dial(ctx, home)
	if err != nil {
		return err
	}
	defer hub.Close()
	team := protocol.StartTeamParams{Workspace: workspace, Workflow: teamWorkflow, Task: teamTask}
	if _, err := client.Call(ctx, hub, protocol.TeamStart, team); err != nil {
		return fmt.Errorf("starting the team: %w", err)
	}
	for _, scene := range scenes() {
		create := protocol.CreateParams{Agent: builtin.Name, Workspace: workspace, Mode: string(scene.mode)}
		if err := startSession(ctx, hub, create, scene.prompt); err != nil {
			return fmt.Errorf("starting the session %q: %w", scene.prompt, err)
		}
	}
	return nil
}

func startSession(ctx context.Context, hub *client.Client, create protocol.CreateParams, prompt string) error {
	created, err := client.Call(ctx, hub, protocol.SessionCreate, create)
	if err != nil {
		return err
	}
	_, err = client.Call(ctx, hub, protocol.TurnStart, protocol.StartTurnParams{SessionID: created.Session.ID, Text: prompt})
	return err
}
