# Keeps each session's notes in a file in the plugin's own folder, where it is started.
set -e
notes="notes/$PLUGIN_SESSION"
case "$PLUGIN_HOOK $PLUGIN_COMMAND" in
  "command pin") [ -z "$PLUGIN_ARGS" ] || { mkdir -p notes; printf -- '- %s\n' "$PLUGIN_ARGS" >>"$notes"; } ;;
  "command unpin") rm -f "$notes" ;;
esac
if [ -f "$notes" ]; then echo "Pinned for this session:"; cat "$notes"
elif [ "$PLUGIN_HOOK" = command ]; then echo "Nothing is pinned."
fi
