#!/bin/sh
# Prints the version of this checkout, in the form that internal/version and dpkg can order:
# 1.2.3 at the tag v1.2.3, and after it 1.2.3+TIME.gCOMMIT, by the commit's time in UTC.
set -eu
cd "$(dirname "$0")/.."

if [ ! -e .git ] || ! commit=$(TZ=UTC0 git log -1 --no-show-signature --abbrev=7 --date=format-local:%Y%m%d%H%M%S --format=%cd.g%h 2>/dev/null); then
	echo dev
	exit
fi
git diff --quiet HEAD || commit=$commit.dirty
tag=$(git describe --tags --abbrev=0 --match 'v[0-9]*.[0-9]*.[0-9]*' --exclude 'v*[!0-9.]*' 2>/dev/null) || tag=
if [ -n "$tag" ] && git diff --quiet HEAD && [ "$(git rev-list --count "$tag..HEAD")" = 0 ]; then
	echo "${tag#v}"
else
	tag=${tag:-v0.0.0}
	echo "${tag#v}+$commit"
fi
