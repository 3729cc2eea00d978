# Prints a line such as "main · 1 ahead · 3 changed", and nothing outside a repository.
# The options keep git from taking a lock that the agent needs, and from starting a repository's file monitor.
git -C "$PLUGIN_WORKSPACE" -c core.fsmonitor=false --no-optional-locks status --porcelain=v2 --branch 2>/dev/null | awk '
  $1 == "#" && $2 == "branch.head" { line = $3 }
  $1 == "#" && $2 == "branch.ab" && $3 != "+0" { line = line " · " substr($3, 2) " ahead" }
  $1 == "#" && $2 == "branch.ab" && $4 != "-0" { line = line " · " substr($4, 2) " behind" }
  $1 != "#" { changed++ }
  END { if (line != "") print line " · " (changed ? changed " changed" : "clean") }'
