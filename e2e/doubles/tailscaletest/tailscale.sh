#!/bin/sh
# A stand-in for `tailscale`, which serves nothing. Its flags and JSON follow the source of version 1.106.7.
# In $HOME, tailscale-443 and tailscale-8443 hold those ports' targets, and tailscale-state may hold what is wrong.
name=laptop.tail1234.ts.net
state=Running
[ ! -s "$HOME/tailscale-state" ] || read -r state <"$HOME/tailscale-state"

case "$state: $*" in
"NeedsLogin: status --json --peers=false")
	echo '{"BackendState": "NeedsLogin", "Self": {"DNSName": ""}, "CertDomains": null}' ;;
"NoCertificates: status --json --peers=false")
	echo "{\"BackendState\": \"Running\", \"Self\": {\"DNSName\": \"$name.\"}, \"CertDomains\": null}" ;;
*": status --json --peers=false")
	echo "{\"BackendState\": \"Running\", \"Self\": {\"DNSName\": \"$name.\"}, \"CertDomains\": [\"$name\"]}" ;;
*": serve status --json")
	tcp= web=
	for port in 443 8443; do
		[ -s "$HOME/tailscale-$port" ] || continue
		read -r target <"$HOME/tailscale-$port"
		tcp="$tcp${tcp:+,}\"$port\": {\"HTTPS\": true}"
		web="$web${web:+,}\"$name:$port\": {\"Handlers\": {\"/\": {\"Proxy\": \"$target\"}}}"
	done
	if [ -n "$tcp" ]; then echo "{\"TCP\": {$tcp}, \"Web\": {$web}}"; else echo '{}'; fi ;;
"Denied: serve "*)
	echo "Access denied: serve config denied" >&2
	exit 1 ;;
"NotAllowed: serve "*)
	echo "Serve is not enabled on your tailnet." ;;
*": serve --bg --https="*" http://127.0.0.1:"*)
	echo "$4" >"$HOME/tailscale-${3#--https=}" ;;
*": serve --https="*" --set-path=/ off")
	: >"$HOME/tailscale-${2#--https=}" ;;
*)
	echo "the stand-in does not know: $*" >&2
	exit 2 ;;
esac
