package proc

import (
	"os"
	"os/exec"
	"slices"
	"strings"
)

// Enclosure changes a command so that it runs in a sandbox. The files that it adds to the command are closed once that
// has started. release is called when all its processes have ended.
type Enclosure func(cmd *exec.Cmd) (release func(), _ error)

// Enclosed returns a ledger with which every program is started in an enclosure.
func Enclosed(ledger Ledger, enclosure Enclosure) Ledger {
	l := asOwned(ledger)
	l.enclosure = enclosure
	return l
}

// With returns a ledger with which every program has some variables, unless its command gives them values of its own.
func With(ledger Ledger, variables []string) Ledger {
	l := asOwned(ledger)
	l.variables = variables
	return l
}

func asOwned(ledger Ledger) owned {
	l, ok := ledger.(owned)
	if !ok {
		l.Ledger = ledger
	}
	return l
}

// addUnlessGiven replaces a value that is only inherited.
func addUnlessGiven(env []string, variable string) []string {
	name, _, _ := strings.Cut(variable, "=")
	isGiven := func(pair string) bool { return strings.HasPrefix(pair, name+"=") && pair != name+"="+os.Getenv(name) }
	if slices.ContainsFunc(env, isGiven) {
		return env
	}
	return append(env, variable)
}

// startEnclosed starts a command, in the ledger's enclosure if that has one.
func startEnclosed(cmd *exec.Cmd, ledger Ledger, marker string) (_ group, release func(), err error) {
	own := len(cmd.ExtraFiles)
	release = func() {}
	l := asOwned(ledger)
	if l.enclosure != nil {
		release, err = l.enclosure(cmd)
	}
	if err != nil {
		return group{}, nil, err
	}
	cmd.Env = append(cmd.Environ(), MarkerVariable+"="+marker)
	for _, variable := range l.variables {
		cmd.Env = addUnlessGiven(cmd.Env, variable)
	}
	begun, err := startGroup(cmd)
	for _, added := range cmd.ExtraFiles[own:] {
		added.Close()
	}
	if err != nil {
		release()
	}
	return begun, release, err
}
