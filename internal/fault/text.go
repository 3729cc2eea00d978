package fault

import (
	"context"
	"errors"
	"strings"
)

// Text returns an error's message for a person, to whom Go's words for the end of a context mean nothing.
func Text(err error) string { return reword(err.Error(), err) }

// reword goes by the cause, so that the same words stay as they are in a program's output.
func reword(message string, cause error) string {
	switch {
	case errors.Is(cause, context.DeadlineExceeded):
		return strings.ReplaceAll(message, context.DeadlineExceeded.Error(), "it took too long")
	case errors.Is(cause, context.Canceled):
		return strings.ReplaceAll(message, context.Canceled.Error(), "it was stopped")
	}
	return message
}
