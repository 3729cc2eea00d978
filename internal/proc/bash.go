package proc

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	"switchboard/internal/fault"
)

// Bash returns the program that runs a command line. On Windows it is Git's, because a bash on the PATH there is
// most often WSL's launcher, whose commands run in another system.
func Bash() (string, error) {
	if runtime.GOOS != "windows" {
		return "bash", nil
	}
	git, err := exec.LookPath("git.exe")
	if err != nil {
		return "", fault.Unsupported.Errorf("bash comes with Git, and there is no git.exe on the PATH: install Git for Windows")
	}
	return bashBeside(git)
}

// bashBeside looks in Git's folder, which has git.exe in cmd, bin and mingw64\bin. The bash in its bin puts Git's
// other tools on the PATH.
func bashBeside(git string) (string, error) {
	for _, root := range []string{"..", "../.."} {
		bash := filepath.Join(filepath.Dir(git), root, "bin", "bash.exe")
		if _, err := os.Stat(bash); err == nil {
			return bash, nil
		}
	}
	return "", fault.Unsupported.Errorf("%s has no bash.exe beside it: install Git for Windows, "+
		"and put its cmd folder first on the PATH", git)
}
