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

# The web app's. A phone cuts its own shape out of the last two, so their panel fills the square.
public=../../frontend/public
for size in 192 512; do
	rsvg-convert --width $size --height $size --output $public/icon-$size.png switchboard.svg
done
square='s|<rect x="32"[^>]*>|<rect width="512" height="512" fill="url(#panel)"/>|; /<rect x="34"/d'
sed "$square" switchboard.svg | rsvg-convert --width 512 --height 512 --output $public/icon-maskable.png
sed "$square" switchboard.svg | rsvg-convert --width 180 --height 180 --output $public/apple-touch-icon.png
