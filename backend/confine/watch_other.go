//go:build !linux

package confine

import "errors"

type watcher struct{}

func watch([]string, bool, func(*watcher, []string, bool)) (*watcher, error) {
	return nil, errors.ErrUnsupported
}

func (*watcher) add(string) error { return errors.ErrUnsupported }
func (*watcher) size() int        { return 0 }
func (*watcher) stop()            {}
