#!/bin/sh
# Installs the system packages that one job needs, if this machine lacks them.
# Usage: build/install.sh JOB, where the jobs are those of find_missing.
set -eu

missing=

# need PACKAGE CHECK...: the Debian package is missing unless the check succeeds.
need() {
	package=$1
	shift
	"$@" >/dev/null 2>&1 || missing="$missing $package"
}

find_compiler() {
	need gcc command -v "$(go env CC)"
	need libc6-dev sh -c 'echo "#include <stdlib.h>" | $(go env CC) -E -'
}

find_missing() {
	missing=
	case "$(uname):$1" in
	Linux:window)
		find_compiler
		need pkg-config command -v pkg-config
		need libgtk-3-dev pkg-config --exists gtk+-3.0
		need libwebkit2gtk-4.1-dev pkg-config --exists webkit2gtk-4.1
		;;
	*:window | *:compiler)
		find_compiler
		;;
	*:git-extensions)
		need git-lfs command -v git-lfs
		need git-crypt command -v git-crypt
		;;
	Linux:sandbox)
		need bubblewrap command -v bwrap
		need curl command -v curl
		;;
	*:sandbox) ;;
	*:browser)
		need chromium command -v chromium
		need chromium-headless-shell command -v chromium-headless-shell
		;;
	*:cluster)
		need postgresql sh -c 'command -v initdb || ls /usr/lib/postgresql/*/bin/initdb'
		need haproxy sh -c 'command -v haproxy || ls /usr/sbin/haproxy'
		;;
	*:tracer)
		need strace command -v strace
		;;
	*:virtual-display)
		need xvfb command -v Xvfb
		need dbus command -v dbus-daemon
		need openbox command -v openbox
		need xdotool command -v xdotool
		need xclip command -v xclip
		need imagemagick command -v import
		;;
	*:emulators)
		need qemu-user command -v qemu-aarch64
		need wine command -v wine
		need wine64 dpkg -s wine64
		need binutils-mingw-w64-x86-64 command -v x86_64-w64-mingw32-ld
		;;
	*:archives)
		need zip command -v zip
		;;
	*:deb)
		need dpkg-dev command -v dpkg-shlibdeps
		;;
	*:package-checks)
		need git command -v git
		need ca-certificates dpkg -s ca-certificates
		need unzip command -v unzip
		need desktop-file-utils command -v desktop-file-validate
		need systemd command -v systemd-analyze
		;;
	*:icons)
		need librsvg2-bin command -v rsvg-convert
		need imagemagick command -v convert
		;;
	*)
		echo "usage: $0 compiler | window | git-extensions | sandbox | browser | virtual-display | tracer | cluster | emulators | archives | deb | package-checks | icons" >&2
		exit 2
		;;
	esac
}

give_up() {
	echo "$1 Install these, which go by their Debian names, and try again:$missing" >&2
	exit 1
}

find_missing "${1:-}"
[ -n "$missing" ] || exit 0

command -v apt-get >/dev/null || give_up "This machine has no apt-get."
sudo=
if [ "$(id -u)" != 0 ]; then
	command -v sudo >/dev/null || give_up "You are not root, and this machine has no sudo."
	sudo=sudo
fi

echo "Installing system packages${sudo:+ with sudo}:$missing" >&2
# One unreachable source fails the update, and the packages may well come from another.
$sudo apt-get update -qq || true
# shellcheck disable=SC2086 # Each word is a package.
$sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing ||
	give_up "apt-get failed."

find_missing "$1"
[ -z "$missing" ] || give_up "Some are still not found."
