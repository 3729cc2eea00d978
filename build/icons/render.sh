#!/bin/sh
# Draws every other form of the icon from switchboard.svg. They are committed, so that a build needs neither tool.
set -eu
cd "$(dirname "$0")"

for size in 16 24 32 48 64 128 256 512; do
	rsvg-convert --width $size --height $size --output $size.png switchboard.svg
done
convert 16.png 24.png 32.png 48.png 64.png 256.png ../windows/icon.ico
# Wails wants it here.
cp 512.png ../appicon.png
