package localcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"switchboard/app/cli/cmdflag"
	"switchboard/app/cli/connection"
	"switchboard/app/cli/input"
	"switchboard/app/cli/output"
	"switchboard/app/cli/render"
	"switchboard/app/daemon"
	"switchboard/app/desktop"
	"switchboard/app/homedir"
	"switchboard/backend/sandbox"
	"switchboard/internal/fault"
	"switchboard/internal/proc"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
	"switchboard/sessions/store"
)

// finding is the result of one check.
type finding struct {
	Name    string  `json:"name"`
	Verdict verdict `json:"verdict"`
	Detail  string  `json:"detail"`
}

type verdict string

const (
	fine verdict = "ok"
	// Something is missing that not everyone needs.
	noted  verdict = "note"
	broken verdict = "problem"
)

func doctorCommand() *cobra.Command {
	var asJSON, rebuild bool
	cmd := &cobra.Command{
		Use:   "doctor",
		Short: "Check this machine's set-up and its databases",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			home, err := homedir.Find()
			if err != nil {
				return err
			}
			ctx, stop := input.UntilSignal(cmd.Context())
			defer stop()
			if rebuild {
				if err := daemon.Rebuild(ctx, home); err != nil {
					return err
				}
				output.Remark("The read tables and the search index were rebuilt from the log.")
			}
			config, configErr := daemon.LoadConfig(home)
			agents := knownAgents(cmd, home, config)
			needsNode := !slices.ContainsFunc(agents, func(info protocol.AgentInfo) bool {
				return info.Name == sessions.BuiltinAgent && info.Available
			})
			findings := []finding{checkHome(home), checkConfig(home, configErr)}
			findings = append(findings, checkLogs(ctx, home)...)
			findings = append(findings, checkMemory(ctx, home)...)
			findings = append(findings, checkDaemon(cmd, home)...)
			findings = append(findings, checkSavedHubs(cmd.Context())...)
			findings = append(findings, checkWindow(), checkSandbox(ctx, config), checkBash())
			findings = append(findings, checkProgram(cmd.Context(), "node", needsNode))
			findings = append(findings, checkProgram(cmd.Context(), "npm", needsNode))
			findings = append(findings, checkAgents(agents)...)

			if err := printFindings(findings, asJSON); err != nil {
				return err
			}
			switch {
			case configErr != nil:
				return fault.Invalid.Errorf("the configuration needs mending")
			case slices.ContainsFunc(findings, func(f finding) bool { return f.Verdict == broken }):
				return errors.New("a check found a problem")
			}
			return nil
		},
	}
	cmdflag.JSON(cmd, &asJSON)
	cmd.Flags().BoolVar(&rebuild, "rebuild", false,
		"first rebuild the read tables and the search index from the log; the daemon must be stopped")
	return cmd
}

func printFindings(findings []finding, asJSON bool) error {
	if asJSON {
		return output.JSON(map[string][]finding{"checks": findings})
	}
	var rows output.Table
	for _, f := range findings {
		rows.Add(string(f.Verdict), f.Name, strings.Join(strings.Fields(f.Detail), " "))
	}
	return rows.Print()
}

func checkHome(home homedir.Home) finding {
	if err := home.OnLocalDisk(); err != nil && daemon.TeamDatabase(home) == "" {
		return finding{"home", broken, err.Error()}
	}
	switch info, err := os.Stat(string(home)); {
	case errors.Is(err, fs.ErrNotExist):
		return finding{"home", fine, string(home) + " will be made on first use"}
	case err != nil:
		return finding{"home", broken, err.Error()}
	case !info.IsDir():
		return finding{"home", broken, string(home) + " is not a folder"}
	case runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0:
		return finding{"home", noted, fmt.Sprintf("others can open it: run `chmod 700 %s`", home)}
	}
	if err := home.Writable(); err != nil {
		return finding{"home", broken, err.Error()}
	}
	return finding{"home", fine, string(home)}
}

func checkConfig(home homedir.Home, loadErr error) finding {
	if loadErr != nil {
		return finding{"config", broken, loadErr.Error()}
	}
	if _, err := os.Stat(home.ConfigFile()); err != nil {
		return finding{"config", fine, "there is no " + home.ConfigFile() + ", so the defaults apply"}
	}
	return finding{"config", fine, home.ConfigFile()}
}

func checkDaemon(cmd *cobra.Command, home homedir.Home) []finding {
	status, err := connection.DaemonStatus(cmd)
	switch {
	case errors.Is(err, homedir.ErrNotRunning):
		return []finding{{"daemon", noted, "not running; it starts when it is needed"}}
	case errors.Is(err, homedir.ErrWaiting) && strings.HasSuffix(err.Error(), store.ErrActive.Error()):
		return []finding{{"daemon", fine, "a standby: " + store.ErrActive.Error()}}
	case err != nil:
		return []finding{{"daemon", broken, fmt.Sprintf("%v: see %s", err, home.LogFile())}}
	}
	findings := []finding{
		{"daemon", fine, fmt.Sprintf("pid %d, version %s%s", status.PID, status.Version, status.VersionAdvice)},
		{"network", fineIf(status.Network.Problem == ""), render.ListeningText(status.Network)},
	}
	for _, joined := range status.Hubs {
		findings = append(findings, finding{"joined hub", fineIf(joined.Online), render.JoinedText(joined)})
	}
	return findings
}

func checkSavedHubs(ctx context.Context) (findings []finding) {
	hubs, err := probeHubs(ctx)
	if err != nil {
		return []finding{{"saved hubs", broken, err.Error()}}
	}
	for _, hub := range hubs {
		detail := fmt.Sprintf("%s at %s; %s", hub.Name, hub.Address, cmp.Or(hub.Problem, "online"))
		findings = append(findings, finding{"saved hub", fineIf(hub.Online), detail})
	}
	return findings
}

func fineIf(ok bool) verdict {
	if ok {
		return fine
	}
	return broken
}

func checkWindow() finding {
	if !desktop.Available() {
		return finding{"window", noted, "no display, or the headless build: `switchboard open` gives a link for a browser"}
	}
	return finding{"window", fine, "can be opened"}
}

func checkSandbox(ctx context.Context, config daemon.Config) finding {
	err := sandbox.Check(ctx)
	switch {
	case err == nil:
		return finding{"sandbox", fine, "passes its self-test"}
	case strings.EqualFold(config.DefaultMode, string(sessions.ModeSandbox)):
		return finding{"sandbox", broken, err.Error()}
	}
	return finding{"sandbox", noted, err.Error()}
}

func checkBash() finding {
	path, err := proc.Bash()
	if err == nil {
		path, err = exec.LookPath(path)
	}
	if err != nil {
		return finding{"bash", noted, fmt.Sprintf("%v. The built-in agent's commands and your own need it", err)}
	}
	return finding{"bash", fine, path}
}

func checkProgram(ctx context.Context, name string, needed bool) finding {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	version, err := exec.CommandContext(ctx, name, "--version").Output()
	switch {
	case err != nil && !needed:
		return finding{name, fine, "not usable here, but the built-in agent does not need it"}
	case err != nil:
		return finding{
			name,
			noted,
			fmt.Sprintf("%v: install Node.js, which the preset agents need and the built-in one does not", err),
		}
	}
	return finding{name, fine, strings.TrimSpace(string(version))}
}

// knownAgents prefers the daemon's view, since its PATH and keys may differ from this shell's.
func knownAgents(cmd *cobra.Command, home homedir.Home, config daemon.Config) []protocol.AgentInfo {
	agents := daemon.ListAgents(home, config)
	// checkDaemon reports a daemon that does not answer.
	_ = connection.IfRunning(cmd, func(ctx context.Context, hub *connection.Hub) error {
		list, err := hub.Agents(ctx, "")
		if err != nil {
			return err
		}
		agents = list.Agents
		return nil
	})
	return agents
}

func checkAgents(agents []protocol.AgentInfo) (findings []finding) {
	for _, info := range agents {
		found := finding{"agent " + info.Name, fine, strings.TrimSpace(info.Version + " " + render.AgentStatus(info))}
		if !info.Available || info.LoggedIn != nil && !*info.LoggedIn {
			found.Verdict = noted
			found.Detail = cmp.Or(info.Problem, found.Detail)
		} else if info.LoggedIn == nil && info.Name != sessions.BuiltinAgent {
			found.Detail += "; its login has not been checked"
		}
		findings = append(findings, found)
	}
	return findings
}
