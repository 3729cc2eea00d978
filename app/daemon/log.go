package daemon

import (
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"switchboard/app/homedir"
)

const (
	// LogLimit is the size past which the log is set aside, in place of the one before.
	LogLimit = 10 << 20
	hidden   = "[hidden]"
	// shortestSecret keeps values such as "true" from being hidden everywhere.
	shortestSecret = 8
	// shortestPiece is how much of a secret is still known for it, where a quotation has cut it.
	shortestPiece = 12
)

var (
	secretName = regexp.MustCompile(`(?i)KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL|AUTH`)
	// Switchboard's own tokens and codes, the usual forms of others', and the parts of a URL that may hold one.
	secretForm = regexp.MustCompile(`\b[A-Z2-7]{20,26}\b|(\.)[0-9a-f]{32,64}\b|\b(?:sk-|gh[opsu]_|AIza|eyJ)[\w.-]{16,}|` +
		`(?i:(bearer ))\S+|(://)[^\s/@]+@|(https?://[^\s/@]+/)[^\s"']+`)
)

// NewLog returns a daemon's logger. It hides secrets, which an agent or git may print. If out is the home's log file, it
// rotates that.
func NewLog(home homedir.Home, out *os.File) *slog.Logger {
	var w io.Writer = out
	ours, _ := out.Stat()
	if theirs, err := os.Stat(home.LogFile()); err == nil && os.SameFile(ours, theirs) {
		w = rotating{out, home.LogFile()}
	}
	s := &secrets{home: home}
	return slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{ReplaceAttr: func(_ []string, a slog.Attr) slog.Attr {
		if kind := a.Value.Kind(); kind == slog.KindString || kind == slog.KindAny {
			a.Value = slog.StringValue(s.hide(fmt.Sprint(a.Value.Any())))
		}
		return a
	}}))
}

// rotating is used by one goroutine at a time.
type rotating struct {
	file *os.File
	path string
}

// Write copies and empties a full log, because a renamed one would remain the process's stderr, where a crash is told.
func (r rotating) Write(line []byte) (int, error) {
	if info, err := r.file.Stat(); err == nil && info.Size() > LogLimit {
		// On a full disk the old lines are lost, and their room is gained.
		_ = copyFile(r.path, r.path+".old", 0o600)
		_ = os.Truncate(r.path, 0)
		_, _ = r.file.Seek(0, io.SeekStart)
	}
	return r.file.Write(line)
}

// secrets knows the values of the daemon's and the agents' variables that are named as secrets are.
type secrets struct {
	home homedir.Home

	mu     sync.Mutex
	saved  time.Time
	values []string
}

func (s *secrets) hide(text string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if info, err := os.Stat(s.home.ConfigFile()); s.values == nil || err == nil && !info.ModTime().Equal(s.saved) {
		s.learn()
		if err == nil {
			s.saved = info.ModTime()
		}
	}
	var shown strings.Builder
	for i, secretUntil := 0, -1; i < len(text); i++ {
		for _, value := range s.values {
			if end := i + min(len(value), shortestPiece); end <= len(text) && strings.Contains(value, text[i:end]) {
				if i > secretUntil {
					shown.WriteString(hidden)
				}
				secretUntil = max(secretUntil, end)
			}
		}
		if i >= secretUntil {
			shown.WriteByte(text[i])
		}
	}
	return secretForm.ReplaceAllString(shown.String(), "$1$2$3$4"+hidden)
}

// learn forgets none, since an agent may still be running with an earlier one.
func (s *secrets) learn() {
	variables := os.Environ()
	config, _ := LoadConfig(s.home)
	for _, agent := range config.Agents {
		for name, value := range agent.Env {
			variables = append(variables, name+"="+value)
		}
	}
	s.values = append([]string{}, s.values...)
	for _, variable := range variables {
		name, value, _ := strings.Cut(variable, "=")
		if len(value) < shortestSecret || !secretName.MatchString(name) || slices.Contains(s.values, value) {
			continue
		}
		// XAUTHORITY and the like name a file, with pieces of which many other paths begin.
		if _, err := os.Stat(value); err != nil {
			s.values = append(s.values, value)
		}
	}
}
