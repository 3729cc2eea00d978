want="hello, ada..."
got="$(bash whisper.sh Ada)"
if [ "$got" != "$want" ]; then
  echo "FAIL  got $got, want $want"
  exit 1
fi
echo "ok    $want"
