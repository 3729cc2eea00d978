//go:build unix

// Package gittest has what the tests of real checkouts share.
package gittest

import (
	"fmt"
	"hash/crc32"
	"io/fs"
	"log"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"
)

// Main leaves the tests nothing of the machine's but its PATH: no configuration, identity or login. It adds some variables.
func Main(m *testing.M, more map[string]string) {
	home, err := os.MkdirTemp("", "git-home-")
	if err != nil {
		log.Fatal(err)
	}
	variables := map[string]string{"PATH": os.Getenv("PATH"), "HOME": home, "GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
	maps.Copy(variables, more)
	os.Clearenv()
	for name, value := range variables {
		if err := os.Setenv(name, value); err != nil {
			log.Fatal(err)
		}
	}
	syscall.Umask(0o022)
	goleak.VerifyTestMain(m, goleak.Cleanup(func(status int) {
		_ = os.RemoveAll(home)
		os.Exit(status)
	}))
}

// Shell returns the output of a script that must succeed.
func Shell(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	var said strings.Builder
	cmd.Dir, cmd.Stderr = dir, &said
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s%s", script, err, out, &said)
	}
	return strings.TrimSpace(string(out))
}

// Disk returns the mode and content of all in a checkout.
func Disk(t *testing.T, root string) map[string]string {
	t.Helper()
	all := map[string]string{}
	err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		switch {
		case err != nil:
			return err
		case info.Name() == ".git" && info.IsDir():
			return fs.SkipDir
		case info.Name() == ".git":
			return nil
		}
		content, err := contentOf(path, info)
		all[strings.TrimPrefix(path, root)] = fmt.Sprintf("%v %q", info.Mode(), content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func contentOf(path string, info fs.FileInfo) (string, error) {
	if !info.Mode().IsRegular() {
		target, _ := os.Readlink(path)
		return target, nil
	}
	data, err := os.ReadFile(path)
	if len(data) > 1<<20 {
		// Quoting all of it would take seconds.
		return fmt.Sprintf("%d bytes with CRC %08x", len(data), crc32.ChecksumIEEE(data)), err
	}
	return string(data), err
}
