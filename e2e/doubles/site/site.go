// Package site stands in for a development server.
package site

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"strings"

	"github.com/coder/websocket"
)

// Serve answers on an address until it fails. Its front page names its folder, and repeats the request's headers.
// /echo is a WebSocket, and /zeros/COUNT gives so many bytes, whose end only that of the connection marks.
// /count says how many bytes follow the request, once the client has stopped sending.
func Serve(address string) error {
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return err
	}
	fmt.Printf("\x1b[32mlistening\x1b[m on %s\n", listener.Addr())
	mux := http.NewServeMux()
	mux.HandleFunc("/", front)
	mux.HandleFunc("/echo", echo)
	mux.HandleFunc("/zeros/{count}", zeros)
	mux.HandleFunc("/count", count)
	return http.Serve(listener, mux)
}

func front(w http.ResponseWriter, r *http.Request) {
	folder, _ := os.Getwd()
	fmt.Fprintf(w, "served from %s\nHost: %s\n", folder, r.Host)
	_ = r.Header.Write(w)
}

func echo(w http.ResponseWriter, r *http.Request) {
	socket, err := websocket.Accept(w, r, nil)
	if err != nil {
		return
	}
	stream := websocket.NetConn(r.Context(), socket, websocket.MessageText)
	defer stream.Close()
	_, _ = io.Copy(stream, stream)
}

func zeros(w http.ResponseWriter, r *http.Request) {
	client, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	_, err = io.WriteString(client, "HTTP/1.0 200 OK\r\n\r\n")
	block := []byte(strings.Repeat("0", 64<<10))
	for left, _ := strconv.Atoi(r.PathValue("count")); left > 0 && err == nil; left -= len(block) {
		_, err = client.Write(block[:min(left, len(block))])
	}
}

func count(w http.ResponseWriter, _ *http.Request) {
	client, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer client.Close()
	length, _ := io.Copy(io.Discard, buffered)
	fmt.Fprint(client, length)
}
