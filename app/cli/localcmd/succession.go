package localcmd

import (
	"context"
	"errors"
	"fmt"

	"switchboard/app/daemon"
	"switchboard/app/demo"
	"switchboard/app/homedir"
	"switchboard/app/launch"
	"switchboard/hub/restart"
	"switchboard/internal/version"
)

// succession runs a daemon, and has it give way to another program when a restart is due. If that program does not
// start, this process runs the daemon again, so it does not matter that an upgrade has replaced its file.
type succession struct {
	home    homedir.Home
	options daemon.Options
	// release lets others start a daemon again.
	release func()
}

func serveUntilReplaced(ctx context.Context, home homedir.Home, options daemon.Options) error {
	s := &succession{home: home, options: options, release: func() {}}
	defer func() { s.release() }()
	s.options.Program = restart.Running()
	for {
		successor, err := s.serve(ctx)
		if err != nil || successor == "" || ctx.Err() != nil {
			return err
		}
		failure, err := s.giveWay(ctx, successor)
		if err != nil || failure == nil || ctx.Err() != nil {
			return err
		}
		s.options.Log.Error("the new program did not start, so this one goes on", "program", successor, "error", failure)
		s.options.Program.Failure = fmt.Sprintf("%s did not start: %v", successor, failure)
	}
}

// serve returns the program that is to take over, if there is one.
func (s *succession) serve(ctx context.Context) (successor string, err error) {
	var demos demo.Keeper
	defer demos.Close()
	options := s.options
	options.Demo = demos.Link
	options.Ready = func(address homedir.Address) {
		launch.Unclaim(s.home)
		s.release()
		options.Log.Info("ready", "version", version.Current, "url", address.URL, "home", s.home, "pid", address.PID)
	}
	options.Restart = func(program string) {
		successor = program
		options.Log.Info("restarting", "program", program)
		s.release = launch.Reserve(s.home)
	}
	err = daemon.Serve(ctx, s.home, options)
	return successor, err
}

// giveWay returns the program's failure once the home is again as this one left it. An error means that it is not.
func (s *succession) giveWay(ctx context.Context, program string) (failure, _ error) {
	checkpoint, err := daemon.NewCheckpoint(ctx, s.home)
	if err != nil {
		return fmt.Errorf("it was not tried, since there would be no way back: %w", err), nil
	}
	failure = launch.Try(ctx, program, checkpoint.TrialLimit())
	if failure == nil {
		failure = launch.Succeed(ctx, s.home, program)
	}
	if failure == nil {
		return nil, nil
	}
	if err := checkpoint.Restore(context.WithoutCancel(ctx)); err != nil {
		return nil, errors.Join(fmt.Errorf("%s did not start: %w", program, failure), err)
	}
	return failure, nil
}
