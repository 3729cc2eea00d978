// Package names says what can be the name of a machine, an agent, a skill and the like.
package names

import (
	"regexp"
	"unicode/utf8"
)

// A count in the pattern would copy its classes of letters 64 times, which takes megabytes.
var form = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN._-]*$`)

// Valid reports whether a text is up to 64 letters, digits, dots, dashes and underscores, and starts with a letter or a digit.
func Valid(name string) bool { return utf8.RuneCountInString(name) <= 64 && form.MatchString(name) }
