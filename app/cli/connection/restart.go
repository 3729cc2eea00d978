package connection

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/terminal"
	"switchboard/app/homedir"
	"switchboard/hub/client"
	"switchboard/internal/proc"
	"switchboard/internal/version"
	"switchboard/sessions/protocol"
)

// RestartDaemon waits for this machine's new daemon, unless that has to wait for work to end.
func RestartDaemon(ctx context.Context, hub *Hub, now bool) error {
	params := protocol.RestartParams{Now: now}
	var before os.FileInfo
	if !hub.Remote {
		var err error
		before, err = os.Stat(hub.Home.AddressFile())
		if err != nil {
			return err
		}
		params.Program, err = os.Executable()
		if err != nil {
			return err
		}
	}
	state, err := client.Call(ctx, hub, protocol.HubRestart, params)
	if err != nil {
		return err
	}
	next := terminal.Line(state.Version)
	switch {
	case state.AtWork > 0 && !now:
		output.Remark("The daemon restarts as version %s once it is idle; sessions at work: %d. "+
			"`switchboard restart --cancel` calls that off, and --now interrupts them.",
			next, state.AtWork)
		for _, work := range state.Background {
			output.Remark("It waits for %s.", terminal.Line(work))
		}
		return nil
	case hub.Remote:
		output.Remark("The hub is restarting as version %s.", next)
		return nil
	}
	// Otherwise the client would tell of the daemon's going as of a mishap.
	hub.Close()
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		after, err := os.Stat(hub.Home.AddressFile())
		if err == nil && !after.ModTime().Equal(before.ModTime()) && hub.Home.Running() {
			return reportRestart(ctx, hub.Home, params.Program)
		}
	}
	return fmt.Errorf("the daemon has not restarted after %s: "+
		"`switchboard status` says if new work holds it up, and %s if it failed",
		patience, hub.Home.LogFile())
}

// reportRestart asks the daemon that has come up whether it is the program, or the old one again.
func reportRestart(ctx context.Context, home homedir.Home, program string) error {
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	if _, err := home.Address(); errors.Is(err, homedir.ErrWaiting) {
		output.Remark("The daemon has restarted, and %s.", terminal.Line(err.Error()))
		return nil
	}
	daemon, err := client.Dial(ctx, localLocator(home, giveUp))
	if err != nil {
		return err
	}
	defer daemon.Close()
	state, err := client.Call(ctx, daemon, protocol.HubCheckRestart, protocol.ProgramParams{Program: program})
	if err != nil {
		return err
	}
	running := terminal.Line(daemon.Hello().Version)
	if state.Failure != "" {
		return fmt.Errorf("the daemon goes on as version %s, with nothing lost, because %s", running, state.Failure)
	}
	output.Remark("The daemon has restarted as version %s.", running)
	return nil
}

// noteOlderDaemon says so if this machine's daemon is older than this program. What it returns is for after the
// command, whose input and output it then cannot disturb: on a terminal, that offers a restart, once for each new
// version.
func noteOlderDaemon(ctx context.Context, hub *Hub) (offer func()) {
	running := hub.Hello().Version
	isAgent := os.Getenv(proc.MarkerVariable) != ""
	if hub.Remote || isAgent || !version.Older(running, version.Current) {
		return func() {}
	}
	state, _ := client.Call(ctx, hub, protocol.HubCheckRestart, protocol.ProgramParams{})
	if state.Pending {
		return func() {}
	}
	if state.Failure != "" {
		output.Remark("The daemon is still version %s, because %s", running, terminal.Line(state.Failure))
		return func() {}
	}
	output.Remark("The daemon is version %s, and this program is the newer %s. "+
		"`switchboard restart` upgrades it once it is idle.",
		running, version.Current)
	return func() { offerRestart(ctx, hub) }
}

func offerRestart(ctx context.Context, hub *Hub) {
	asking := input.Consent{
		Question:  "Restart the daemon once it is idle? No turn is interrupted.",
		Otherwise: "it was not restarted",
	}
	if asking.Askable() != nil || !terminal.IsTerminal(os.Stdout) || ctx.Err() != nil {
		return
	}
	record := filepath.Join(string(hub.Home), "upgrade-offered")
	if last, _ := os.ReadFile(record); string(last) == version.Current {
		return
	}
	// An offer that cannot be recorded would come with every command.
	if err := os.WriteFile(record, []byte(version.Current), 0o600); err != nil {
		return
	}
	if err := asking.Get(ctx, false); err != nil {
		return
	}
	if err := RestartDaemon(ctx, hub, false); err != nil {
		output.Remark("The daemon was not restarted: %s", terminal.Text(err.Error()))
	}
}
