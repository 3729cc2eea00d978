//go:build !linux

package confine

import "errors"

func watch([]string, func()) (stop func(), _ error) { return nil, errors.ErrUnsupported }
