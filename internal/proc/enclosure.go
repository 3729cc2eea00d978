package proc

import "os/exec"

// Enclosure changes a command so that it runs in a sandbox. The files that it adds to the command are closed once that
// has started. release is called when all its processes have ended.
type Enclosure func(cmd *exec.Cmd) (release func(), _ error)

// Enclosed returns a ledger with which every program is started in an enclosure.
func Enclosed(ledger Ledger, enclosure Enclosure) Ledger {
	l, ok := ledger.(owned)
	if !ok {
		l.Ledger = ledger
	}
	l.enclosure = enclosure
	return l
}

// startEnclosed starts a command, in the ledger's enclosure if that has one.
func startEnclosed(cmd *exec.Cmd, ledger Ledger, marker string) (_ group, release func(), err error) {
	own := len(cmd.ExtraFiles)
	release = func() {}
	if l, ok := ledger.(owned); ok && l.enclosure != nil {
		release, err = l.enclosure(cmd)
	}
	if err != nil {
		return group{}, nil, err
	}
	cmd.Env = append(cmd.Environ(), MarkerVariable+"="+marker)
	started, err := startGroup(cmd)
	for _, added := range cmd.ExtraFiles[own:] {
		added.Close()
	}
	if err != nil {
		release()
	}
	return started, release, err
}
