//go:build production || dev || bindings

package desktop

import "os"

// Program is the path of the window's own program, to which an older daemon can be asked to give way.
func (*Native) Program() (string, error) { return os.Executable() }
