#!/bin/sh
# Runs `go build` with the flags that all our programs share, so that Go compiles a library once for all of them.
# Usage: build/compile.sh program FLAG..., or build/compile.sh libraries for only what the program imports from others.
# GO_TAGS holds the program's own build tags. SYSTEM_RESOLVER=1 has a Linux program with cgo look up names through libc.
set -eu
cd "$(dirname "$0")/.."

# With cgo, Linux has another package net and os/user, and so another copy of all that imports them.
tags=${GO_TAGS:-}
if [ "$(go env GOOS)" = linux ] && [ -z "${SYSTEM_RESOLVER:-}" ]; then
	tags=netgo,osusergo${tags:+,$tags}
fi

# Reads what `go build -v` prints, and then its exit status. Of the packages, it names those that take long.
report() {
	while IFS= read -r line; do
		case $line in
		"exit "*) return "${line#exit }" ;;
		runtime) echo "Compiling Go's standard library. A first build takes minutes, and later ones seconds." ;;
		modernc.org/sqlite/lib) echo "Compiling SQLite." ;;
		github.com/anthropics/anthropic-sdk-go/v?) echo "Compiling Anthropic's SDK, one of the two longest steps." ;;
		github.com/openai/openai-go/v?) echo "Compiling OpenAI's SDK, one of the two longest steps." ;;
		github.com/wailsapp/wails/v2/internal/frontend/desktop/*) echo "Compiling the window's toolkit." ;;
		switchboard) echo "Linking Switchboard." ;;
		*[!A-Za-z0-9./_~-]*) printf '%s\n' "$line" >&2 ;;
		esac
	done
	return 1
}

# Much of the time would go into debugging information, which is stripped, and into inlining in the providers' SDKs,
# which only build requests.
compile() {
	{
		status=0
		go build -v -tags "$tags" -gcflags=all=-dwarf=false -gcflags='github.com/anthropics/...=-dwarf=false -l' \
			-gcflags='github.com/openai/...=-dwarf=false -l' "$@" 2>&1 || status=$?
		echo "exit $status"
	} | report
}

case ${1:-} in
program)
	shift
	compile "$@" .
	;;
libraries)
	# The UI may be half built, which -e lets pass.
	libraries=$(go list -e -deps -tags "$tags" -f '{{if and .Module (not .Module.Main)}}{{.ImportPath}}{{end}}' .)
	# shellcheck disable=SC2086 # Each word is a package.
	compile $libraries
	;;
*)
	echo "usage: $0 program FLAG... | libraries" >&2
	exit 2
	;;
esac
