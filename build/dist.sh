#!/bin/sh
# Builds packages into build/dist. `make dist` runs it, and gives it VERSION, GO_LDFLAGS, DESKTOP_TAGS and WINRES.
# Usage: build/dist.sh [deb | app | windows-desktop | OS/ARCH]...; by default, all that this machine can build.
set -eu
cd "$(dirname "$0")/.."
umask 022

case $VERSION in
[0-9]*.[0-9]*.[0-9]*) ;;
*)
	echo "A package cannot have the version \"$VERSION\": build in a git clone, or add VERSION=1.2.3." >&2
	exit 1
	;;
esac
release=${VERSION%%[!0-9.]*}
dist=$PWD/build/dist
# Go links this into whatever imports package build, which only the window does.
resources=build/rsrc_windows_amd64.syso
work=$(mktemp -d)
trap 'rm -rf "$work" "$resources"' EXIT
trap 'exit 1' INT TERM

# folder NAME: makes the folder that an archive holds.
folder() {
	mkdir "$work/$1"
	cp LICENSE README.md "$work/$1"
	cp -R docs "$work/$1"
}

pack_zip() { (cd "$work" && zip -qrX "$dist/$1.zip" "$1"); }

# build_headless OS ARCH OUTPUT
build_headless() { CGO_ENABLED=0 GOOS=$1 GOARCH=$2 GO_TAGS='' build/compile.sh program -ldflags "$GO_LDFLAGS" -o "$3"; }

headless() {
	name=switchboard-headless_${VERSION}_$1_$2
	folder "$name"
	if [ "$1" = windows ]; then
		build_headless "$1" "$2" "$work/$name/switchboard.exe"
		pack_zip "$name"
	else
		build_headless "$1" "$2" "$work/$name/switchboard"
		COPYFILE_DISABLE=1 tar -C "$work" --owner=0 --group=0 -czf "$dist/$name.tar.gz" "$name"
	fi
}

# A Windows program has either a window or a console, so the command line comes beside it.
windows_desktop() {
	name=switchboard_${VERSION}_windows_amd64
	folder "$name"
	"$WINRES" make --in build/windows/winres.json --out build/rsrc --arch amd64 --file-version "$release" --product-version "$release"
	CGO_ENABLED=0 GOOS=windows GOARCH=amd64 GO_TAGS=desktop,production \
		build/compile.sh program -ldflags "$GO_LDFLAGS -H windowsgui" -o "$work/$name/switchboard-desktop.exe"
	build_headless windows amd64 "$work/$name/switchboard.exe"
	pack_zip "$name"
}

# A package is built once for many machines, so it keeps the system's resolver at the cost of a longer build.
build_desktop() {
	build/install.sh window
	CGO_ENABLED=1 SYSTEM_RESOLVER=1 GO_TAGS=$DESKTOP_TAGS build/compile.sh program -ldflags "$GO_LDFLAGS" -o "$1"
}

deb() {
	build/install.sh deb
	build_desktop "$work/switchboard"
	root=$work/deb arch=$(dpkg --print-architecture)
	DESTDIR=$root PREFIX=/usr build/place.sh desktop "$work/switchboard"
	mkdir -p "$root/usr/share/doc/switchboard" "$root/DEBIAN" "$work/debian"
	cp -R README.md docs "$root/usr/share/doc/switchboard"
	cp LICENSE "$root/usr/share/doc/switchboard/copyright"
	cp build/linux/apparmor "$root/usr/share/doc/switchboard/switchboard-bwrap.apparmor"
	chmod -R u=rwX,go=rX "$root"
	# dpkg-shlibdeps reads the libraries' versions off the program, but only in what looks like a source package.
	: >"$work/debian/control"
	depends=$(cd "$work" && dpkg-shlibdeps -O "$root/usr/bin/switchboard")
	sed "s/@VERSION@/$VERSION/; s/@ARCH@/$arch/; s/@SIZE@/$(du -sk "$root/usr" | cut -f1)/; s/@DEPENDS@/${depends#shlibs:Depends=}/" \
		build/linux/control >"$root/DEBIAN/control"
	(cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
	dpkg-deb --root-owner-group -Zgzip -z6 --build "$root" "$dist/switchboard_${VERSION}_$arch.deb" >/dev/null
}

app() {
	if [ "$(uname)" != Darwin ]; then
		echo "The .app can be built only on a Mac." >&2
		exit 1
	fi
	export MACOSX_DEPLOYMENT_TARGET=12.0
	build_desktop "$work/switchboard"
	build/bundle.sh "$work/switchboard" "$work/Switchboard.app"
	ditto -c -k --keepParent "$work/Switchboard.app" "$dist/switchboard_${VERSION}_darwin_$(go env GOARCH).zip"
}

if [ $# = 0 ]; then
	set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64 windows-desktop
	if [ "$(uname)" = Darwin ]; then
		set -- app "$@"
	elif command -v dpkg-deb >/dev/null; then
		set -- deb "$@"
	else
		echo "This machine has no dpkg, so the .deb is left out." >&2
	fi
fi

build/install.sh archives
rm -rf "$dist"
mkdir "$dist"
for part; do
	echo "Building $part"
	case $part in
	deb) deb ;;
	app) app ;;
	windows-desktop) windows_desktop ;;
	*/*) headless "${part%/*}" "${part#*/}" ;;
	*)
		echo "There is no part \"$part\": name deb, app, windows-desktop or OS/ARCH." >&2
		exit 2
		;;
	esac
done
cd "$dist"
if command -v sha256sum >/dev/null; then sha256sum switchboard*; else shasum -a 256 switchboard*; fi >SHA256SUMS
ls -1 "$dist"
