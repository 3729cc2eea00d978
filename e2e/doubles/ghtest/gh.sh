#!/bin/sh
# A stand-in for gh. It answers from the files in $HOME/github, and refuses any call that the real one was not seen to take.
from=$HOME/github
echo "$*" >>"$from/calls"

fail() {
	echo "$2" >&2
	exit "$1"
}

# print FILE [WHAT IF IT IS MISSING]
print() {
	[ -f "$from/$1" ] || fail 1 "${2:-gh: Not Found (HTTP 404)}"
	while IFS= read -r line || [ -n "$line" ]; do printf '%s\n' "$line"; done <"$from/$1"
}

# view FILE FIELDS
view() {
	answer=$(print "$1" "GraphQL: Could not resolve to an issue or pull request with that number.") || exit
	IFS=,
	for field in $2; do
		case $answer in
		*"\"$field\":"*) ;;
		*) fail 1 "Unknown JSON field: \"$field\"" ;;
		esac
	done
	printf '%s\n' "$answer"
}

[ -f "$from/logged-out" ] && fail 4 "To get started with GitHub CLI, please run:  gh auth login"

for last; do :; done
case $* in
"pr create "*) print created ;;
"pr view --json "* | "pr view 7 --json "* | "pr view https://github.example/acme/shop/pull/7 --json "* | "issue view 7 --json "*)
	view pull.json "$last"
	;;
"issue view 12 --json "* | "issue view https://github.example/acme/shop/issues/12 --json "*) view issue.json "$last" ;;
"pr view "* | "issue view "*) view other.json "$last" ;;
"api repos/acme/shop/pulls/7/comments?per_page=100 --hostname github.example --paginate") print lines.json ;;
"api repos/acme/shop/actions/jobs/"*"/logs --hostname github.example") print job.log ;;
"api repos/acme/shop --hostname github.example") print repository.json ;;
"api repos/"*" --hostname github.example") print fork.json ;;
"run view --job "*" --log-failed --repo github.example/acme/shop")
	print failed.log "run 31 is still in progress; logs will be available when it is complete"
	;;
*) fail 1 "unknown command: $*" ;;
esac
