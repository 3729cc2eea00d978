package proc

import "os/exec"

// StartTethered is StartHelper for a program that must end as soon as this one does, which every job does here.
func StartTethered(cmd *exec.Cmd) (*Process, error) { return StartHelper(cmd, NoLedger{}) }
