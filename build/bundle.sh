#!/bin/sh
# Makes a macOS application of a desktop program. macOS gives notifications and an icon only to a program in such a bundle.
# Usage: build/bundle.sh PROGRAM PATH/Switchboard.app
set -eu
umask 022

build=$(dirname "$0") program=$1 app=$2
# The bundle takes only the numbers of the program's version, and a build without a version has none.
release=$(env -i "$program" --version | sed -n 's/.* \([0-9]*\.[0-9]*\.[0-9]*\).*/\1/p')
mkdir -p "$(dirname "$app")"
work=$(mktemp -d "$(dirname "$app")/.switchboard-XXXXXX")
trap 'rm -rf "$work"' EXIT
trap 'exit 1' INT TERM

contents=$work/Switchboard.app/Contents icons=$work/switchboard.iconset
mkdir -p "$contents/MacOS" "$contents/Resources" "$icons"
cp "$program" "$contents/MacOS/switchboard"
sed "s/@RELEASE@/${release:-0.0.0}/" "$build/darwin/Info.plist" >"$contents/Info.plist"
for size in 16 32 128 256 512; do
	cp "$build/icons/$size.png" "$icons/icon_${size}x$size.png"
	[ $size = 512 ] || cp "$build/icons/$((size * 2)).png" "$icons/icon_${size}x$size@2x.png"
done
iconutil --convert icns --output "$contents/Resources/switchboard.icns" "$icons"
# With no identity, which is enough for it to run where it was built.
codesign --force --sign - "$work/Switchboard.app"

# An earlier bundle is replaced and never written into, since a daemon may be running from it.
[ ! -e "$app" ] || mv "$app" "$work/earlier"
mv "$work/Switchboard.app" "$app"
