#!/bin/sh
# Puts a program that has been built under $DESTDIR$PREFIX, or takes it away. The .deb is laid out by this too.
# Usage: build/place.sh desktop PROGRAM | headless PROGRAM | remove
set -eu
umask 022

build=$(dirname "$0")
[ -n "${PREFIX:-}" ] || if [ "$(id -u)" = 0 ]; then PREFIX=/usr/local; else PREFIX=$HOME/.local; fi
# shellcheck disable=SC2088 # Not every shell expands the ~ in PREFIX=~/x.
case $PREFIX in
"~" | "~/"*) PREFIX=$HOME${PREFIX#"~"} ;;
/*) ;;
*) PREFIX=$PWD/$PREFIX ;;
esac
PREFIX=${PREFIX%/}
root=${DESTDIR:-}$PREFIX
program=$root/bin/switchboard
# On a Mac, the usual prefixes have the folders in which Finder looks for applications.
case $PREFIX in
/usr/local) app=/Applications/Switchboard.app ;;
"${HOME:-}/.local") app=$HOME/Applications/Switchboard.app ;;
*) app=$PREFIX/Applications/Switchboard.app ;;
esac

completion() {
	case $1 in
	bash) echo share/bash-completion/completions/switchboard ;;
	fish) echo share/fish/vendor_completions.d/switchboard.fish ;;
	zsh) [ "$PREFIX" = /usr ] && echo share/zsh/vendor-completions/_switchboard || echo share/zsh/site-functions/_switchboard ;;
	esac
}

# put PATH: writes stdin there. It replaces a file and never writes into one, since a daemon may be running that.
put() {
	mkdir -p "$(dirname "$root/$1")"
	cat >"$root/$1.new"
	[ "$1" != bin/switchboard ] || chmod 755 "$root/$1.new"
	mv -f "$root/$1.new" "$root/$1"
}

remove_entry() {
	rm -f "$root/share/applications/switchboard.desktop" "$root"/share/icons/hicolor/*/apps/switchboard.png \
		"$root/share/icons/hicolor/scalable/apps/switchboard.svg"
}

put_entry() {
	# A desktop entry escapes a quoted argument twice: as an argument, and then as a string.
	quoted=$(printf %s "$PREFIX/bin/switchboard" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
	{ cat "$build/linux/switchboard.desktop" && printf 'Exec="%s"\n' "$quoted"; } | put share/applications/switchboard.desktop
	put share/icons/hicolor/scalable/apps/switchboard.svg <"$build/icons/switchboard.svg"
	for icon in "$build"/icons/*.png; do
		size=$(basename "$icon" .png)
		put "share/icons/hicolor/${size}x$size/apps/switchboard.png" <"$icon"
	done
}

# The command is a script, because a program that is started through a link does not find its bundle.
put_app() {
	"$build/bundle.sh" "$1" "${DESTDIR:-}$app"
	quoted=$(printf %s "$app/Contents/MacOS/switchboard" | sed 's/["`$\\]/\\&/g')
	printf '#!/bin/sh\nexec "%s" "$@"\n' "$quoted" | put bin/switchboard
}

remove_app() { [ "$(uname)" != Darwin ] || rm -rf "${DESTDIR:-}$app"; }

case ${1:-} in
desktop | headless)
	if [ "$(uname):$1" = Darwin:desktop ]; then put_app "$2"; else put bin/switchboard <"$2"; fi
	for shell in bash fish zsh; do
		env -i "$2" completion $shell | put "$(completion $shell)"
	done
	if [ "$(uname):$1" = Linux:desktop ]; then put_entry; else remove_entry; fi
	[ -z "${DESTDIR:-}" ] || exit 0
	printf 'Installed %s (%s).\n' "$program" "$1"
	[ "$(uname):$1" != Darwin:desktop ] || printf 'The application is %s.\n' "$app"
	case $(command -v switchboard || true) in
	"$program") ;;
	"") printf 'Add %s to your PATH, in the profile of your shell.\n' "$PREFIX/bin" ;;
	*) printf 'Another comes before it on your PATH: %s\n' "$(command -v switchboard)" ;;
	esac
	;;
remove)
	if [ ! -e "$program" ]; then
		printf 'There is no %s. Give the PREFIX with which it was installed.\n' "$program" >&2
		exit 1
	fi
	rm -f "$program" "$root/$(completion bash)" "$root/$(completion fish)" "$root/$(completion zsh)"
	remove_entry
	remove_app
	printf 'Removed %s. Your sessions and settings stay in ~/.switchboard.\n' "$program"
	;;
*)
	echo "usage: $0 desktop PROGRAM | headless PROGRAM | remove" >&2
	exit 2
	;;
esac
