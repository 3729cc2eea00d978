description: Repeats a note in every prompt of one session
run: [sh, plugin.sh]
context: true
commands:
  - name: pin
    description: Pin a note to this session, or show those that are pinned
    hint: "[note]"
  - name: unpin
    description: Remove this session's pinned notes
