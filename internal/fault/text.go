package fault

import (
	"context"
	"errors"
	"io/fs"
	"net"
	"os"
	"os/exec"
	"strings"
)

// Text returns an error's message for a person, to whom Go's words for contexts and system calls mean nothing.
func Text(err error) string { return reword(err.Error(), err) }

// reword goes by the cause, so that the same words stay as they are in a program's output.
func reword(message string, cause error) string {
	if file, ok := errors.AsType[*fs.PathError](cause); ok {
		message = strings.ReplaceAll(message, file.Error(), file.Path+": "+file.Err.Error())
	}
	if program, ok := errors.AsType[*exec.Error](cause); ok && errors.Is(program, exec.ErrNotFound) {
		message = strings.ReplaceAll(message, program.Error(), program.Name+" is not on the PATH")
	}
	if network, ok := errors.AsType[*net.OpError](cause); ok {
		message = strings.ReplaceAll(message, network.Error(), networkText(network))
	}
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return strings.ReplaceAll(message, context.DeadlineExceeded.Error(), "it took too long")
	case errors.Is(cause, context.Canceled):
		return strings.ReplaceAll(message, context.Canceled.Error(), "it was stopped")
	}
	return message
}

func networkText(failure *net.OpError) string {
	if lookup, ok := errors.AsType[*net.DNSError](failure); ok {
		return "the name " + lookup.Name + " could not be looked up: " + lookup.Err
	}
	reason := failure.Err.Error()
	if call, ok := errors.AsType[*os.SyscallError](failure); ok {
		reason = call.Err.Error()
	}
	if failure.Timeout() {
		reason = "it did not answer in time"
	}
	if failure.Addr == nil {
		return reason
	}
	return failure.Addr.String() + ": " + reason
}
