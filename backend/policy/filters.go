package policy

import (
	"regexp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// filter lists the arguments with which a program reads only its input and writes only its output, in its GNU,
// macOS and BusyBox versions alike. Whatever is not listed needs a rule.
type filter struct {
	// switches are the letters that take no value, numbered those that take a number, and valued those that take any text.
	switches, numbered, valued string
	// long holds whole options. One that ends in "=" takes a number. A value in a word of its own is
	// refused, since versions differ on whether that word is the value or a file.
	long string
	// counts is set if it takes a count as an option, as in head -20.
	counts bool
	// operands is how many it takes that are no files.
	operands int
	// searches is set if its operand is a pattern, for which -e can stand in, and which options may follow.
	searches bool
	// accepts checks an operand that is a program in the filter's own language.
	accepts func(program string) bool
}

var (
	number      = regexp.MustCompile(`^[+-]?\d+$`)
	countOption = regexp.MustCompile(`^-\d+$`)
	// jqReaches matches the words with which a jq program reads a file or the environment.
	jqReaches = regexp.MustCompile(`(?i)import|include|env|modulemeta|search_list|origin`)
	awkPrints = regexp.MustCompile(`^(NR ?== ?\d+ ?)?\{ ?print( ?\$(\d+|NF),?)* ?\}$`)
)

func filterNamed(program string) (_ filter, ok bool) {
	const searchOptions = " --color=never --color=always --color=auto --line-buffered --ignore-case --invert-match --count" +
		" --only-matching --line-number --fixed-strings --word-regexp --quiet" +
		" --max-count= --context= --after-context= --before-context= "
	switch program {
	case "head", "tail":
		return filter{numbered: "nc", long: " --lines= --bytes= ", counts: true}, true
	case "wc":
		return filter{switches: "lwcmL", long: " --lines --words --bytes --chars "}, true
	case "grep", "egrep", "fgrep":
		return filter{
			switches: "EFPiovwxcnhqsa", numbered: "ABCm", valued: "e", long: searchOptions + "--extended-regexp ",
			operands: 1, searches: true,
		}, true
	case "rg":
		return filter{
			switches: "FPiovwxcnNqsSa", numbered: "ABCm", valued: "e", long: searchOptions, operands: 1, searches: true,
		}, true
	case "sort":
		return filter{switches: "bdfghnrsuV", valued: "kt", long: " --reverse --unique --numeric-sort "}, true
	case "uniq":
		return filter{switches: "cdiu", long: " --count "}, true
	case "cut":
		return filter{switches: "s", valued: "bcdf"}, true
	case "tr":
		return filter{switches: "cds", operands: 2}, true
	case "cat":
		return filter{switches: "Abenstv"}, true
	case "nl":
		return filter{valued: "b"}, true
	case "column":
		return filter{switches: "t", valued: "s"}, true
	case "fold":
		return filter{switches: "s", numbered: "w"}, true
	case "tac", "rev":
		return filter{}, true
	case "sed":
		return filter{switches: "nEr", operands: 1, accepts: sedPrints.MatchString}, true
	case "awk":
		return filter{valued: "F", operands: 1, accepts: awkPrints.MatchString}, true
	case "jq":
		staysInside := func(program string) bool { return !jqReaches.MatchString(program) }
		return filter{switches: "rcesSMjR", long: " --raw-output --compact-output ", operands: 1, accepts: staysInside}, true
	}
	return filter{}, false
}

// takesPipe reports whether a part is the whole of a statement that follows a pipe, and has no other input.
// With another input, some filters search the folder.
func takesPipe(p part, source string, stmt *syntax.Stmt) bool {
	redirected := slices.ContainsFunc(stmt.Redirs, func(r *syntax.Redirect) bool { return r.Op == syntax.RdrIn })
	return !redirected && p.text == statementText(source, stmt)
}

// isFilter reports whether a part does nothing but turn what a pipe feeds it into output.
func (p part) isFilter() bool {
	if !p.piped || p.obstacle != "" || len(p.variables) > 0 {
		return false
	}
	f, known := filterNamed(p.words[0])
	return known && f.allows(p.words[1:])
}

func (f filter) allows(arguments []string) bool {
	var operands []string
	room := f.operands
	for i := 0; i < len(arguments); i++ {
		argument := arguments[i]
		switch {
		case !strings.HasPrefix(argument, "-"):
			operands = append(operands, argument)
		case len(operands) > 0 && !f.searches:
			// On macOS this would be a file.
			return false
		case argument == "--":
			operands = append(operands, arguments[i+1:]...)
			i = len(arguments)
		case f.counts && countOption.MatchString(argument), f.allowsLong(argument):
		default:
			letter, used, ok := f.readShort(arguments[i:])
			if !ok {
				return false
			}
			if letter == 'e' && f.searches {
				room = 0
			}
			i += used - 1
		}
	}
	if f.accepts != nil && len(operands) > 0 && !f.accepts(operands[0]) {
		return false
	}
	return len(operands) <= room
}

func (f filter) allowsLong(argument string) bool {
	name, value, hasValue := strings.Cut(argument, "=")
	if hasValue && listed(f.long, name+"=") {
		return number.MatchString(value)
	}
	return listed(f.long, argument)
}

// readShort reads the letters of the first word. It returns the one that takes a value, if any, and how many words that makes.
func (f filter) readShort(words []string) (letter byte, used int, ok bool) {
	letters := words[0][1:]
	rest := strings.TrimLeft(letters, f.switches)
	if rest == "" {
		return 0, 1, letters != ""
	}
	letter = rest[0]
	value := rest[1:]
	used = 1
	if value == "" && len(words) > 1 {
		value = words[1]
		used = 2
	}
	isNumbered := strings.IndexByte(f.numbered, letter) >= 0 && number.MatchString(value)
	isValued := strings.IndexByte(f.valued, letter) >= 0 && value != ""
	return letter, used, isNumbered || isValued
}
