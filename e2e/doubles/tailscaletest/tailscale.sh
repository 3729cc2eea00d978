#!/bin/sh
# A stand-in for `tailscale`, which serves nothing. Its flags and JSON follow the source of version 1.106.7.
# In $HOME, tailscale-443 and tailscale-8443 hold those ports' targets, each with the id of the process that it lasts as
# long as, if it has one. tailscale-state may hold what is wrong.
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
	lasting= passing=
	for port in 443 8443; do
		[ -s "$HOME/tailscale-$port" ] || continue
		read -r target holder <"$HOME/tailscale-$port"
		web="\"Web\": {\"$name:$port\": {\"Handlers\": {\"/\": {\"Proxy\": \"$target\"}}}}"
		if [ -z "$holder" ]; then
			lasting="$lasting${lasting:+,}\"$port\": {\"HTTPS\": true}"
		elif read -r _ _ status _ 2>/dev/null <"/proc/$holder/stat" && [ "$status" != Z ]; then
			passing="$passing${passing:+,}\"$holder\": {\"TCP\": {\"$port\": {\"HTTPS\": true}}, $web}"
		fi
	done
	echo "{\"TCP\": {$lasting}, \"Foreground\": {$passing}}" ;;
"Denied: serve "*)
	echo "Access denied: serve config denied" >&2
	exit 1 ;;
"NotAllowed: serve "*)
	echo "Serve is not enabled on your tailnet." ;;
*": serve --https="*" http://127.0.0.1:"*)
	echo "$3 $$" >"$HOME/tailscale-${2#--https=}"
	exec /bin/sleep 600 ;;
*)
	echo "the stand-in does not know: $*" >&2
	exit 2 ;;
esac
