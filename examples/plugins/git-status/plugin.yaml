description: Shows the workspace's branch and changes under the composer
run: [sh, plugin.sh]
footer: true
