#!/bin/sh
# The tests that are meant to pass on macOS and Windows too. It is no make target, since Windows has no make.
# Usage: build/core.sh test, or build/core.sh vet to see that they and the program compile for $GOOS.
set -eu
cd "$(dirname "$0")/.."

core="./internal/... ./sessions/... ./hub/... ./backend/live ./backend/rules ./backend/workspace ./app/homedir ./e2e/platforms"
# The flags are those of build/compile.sh, so that Go compiles the libraries once.
export CGO_ENABLED=0
run() {
	command=$1
	shift
	go "$command" -tags platforms -gcflags=all=-dwarf=false -gcflags='github.com/anthropics/...=-dwarf=false -l' \
		-gcflags='github.com/openai/...=-dwarf=false -l' "$@"
}

# shellcheck disable=SC2086 # Each word is a package.
case ${1:-} in
test) run test -count 1 -skip 'UnderQEMU|UnderWine' $core ;;
vet) run vet . ./app/... ./backend/... $core ;;
*)
	echo "usage: $0 test | vet" >&2
	exit 2
	;;
esac
