package localcmd

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"switchboard/app/cli/input"
	"switchboard/app/daemon"
	"switchboard/app/homedir"
	"switchboard/app/launch"
	"switchboard/hub/network"
)

const advertiseUsage = "the `ADDRESS` to put in invites: HOST:PORT, or https://HOST behind a proxy"

func serveCommand() *cobra.Command {
	var options daemon.Options
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Run the daemon in the foreground",
		Long:  "Run the daemon in the foreground, logging to stderr, until SIGINT, SIGTERM or `switchboard stop`.",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := homedir.Find()
			if err != nil {
				return err
			}
			for _, path := range []*string{&options.Network.CertFile, &options.Network.KeyFile} {
				if *path != "" {
					*path, err = filepath.Abs(*path)
					if err != nil {
						return err
					}
				}
			}
			ctx, stop := input.UntilSignal(cmd.Context())
			defer stop()
			options.Log = daemon.NewLog(home, os.Stderr)
			flagged := options.Network != network.Settings{} || options.Store != "" || os.Getenv("SWITCHBOARD_STORE") != ""
			options.Service = launch.Offer{
				Home:        home,
				Flagged:     flagged,
				CheckConfig: func() error { return checkConfigFile(home) },
			}
			if !options.Trial {
				return serveUntilReplaced(ctx, home, options)
			}
			if err := daemon.Serve(ctx, home, options); err != nil {
				return err
			}
			fmt.Println(launch.TrialPassed)
			return nil
		},
	}
	flags := cmd.Flags()
	listener := &options.Network
	flags.StringVar(&options.Name, "name", "", "give this machine a `NAME`, which it keeps (at first: its host name)")
	flags.StringVar(&options.Store, "store", "",
		"be a team hub on the PostgreSQL database at this `URL`, which runs no agents (also: $SWITCHBOARD_STORE)")
	flags.StringVar(&listener.Listen, "listen", "", "also listen for other machines, with TLS, on this `HOST:PORT`")
	flags.StringVar(&listener.Advertise, "advertise", "", advertiseUsage)
	flags.StringVar(&listener.CertFile, "tls-cert", "",
		"use the certificate in this PEM `FILE` (default: one that the daemon makes)")
	flags.StringVar(&listener.KeyFile, "tls-key", "", "the PEM `FILE` with that certificate's key")
	flags.BoolVar(&listener.NoTLS, "no-tls", false, "listen without TLS, behind a proxy or a tunnel that encrypts")
	flags.BoolVar(&listener.Insecure, "insecure", false, "allow --no-tls on an address that is not loopback")
	flags.BoolVar(&options.Trial, launch.TrialFlag, false,
		"only see whether the daemon would start, as a restart does first; this upgrades the home's databases")
	return cmd
}

func checkConfigFile(home homedir.Home) error {
	_, err := daemon.LoadConfig(home)
	return err
}
