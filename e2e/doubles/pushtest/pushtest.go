// Package pushtest is a push service on loopback, and the browsers behind it. It refuses what a real one would.
package pushtest

import (
	"context"
	"crypto/ecdh"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"io"
	"math/big"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"switchboard/sessions/protocol"
)

// Host is the name that its endpoints have, which httptest's certificate covers.
const Host = "example.com"

const (
	bodyBytes = 4096
	patience  = 2 * time.Minute
)

// Service is a running push service.
type Service struct {
	t      *testing.T
	mux    *http.ServeMux
	server *httptest.Server
}

// Start runs one until the test ends.
func Start(t *testing.T) *Service {
	s := &Service{t: t, mux: http.NewServeMux()}
	s.server = httptest.NewTLSServer(s.mux)
	t.Cleanup(s.server.Close)
	return s
}

// Transport connects to the service, whatever address is asked for.
func (s *Service) Transport() http.RoundTripper {
	transport := s.server.Client().Transport.(*http.Transport).Clone()
	transport.DisableKeepAlives = true
	transport.DialContext = func(ctx context.Context, network, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, network, s.server.Listener.Addr().String())
	}
	return transport
}

// Browser is the holder of a subscription.
type Browser struct {
	// Params are what it gives the hub. Nothing has to wait before it is pushed.
	Params protocol.SubscribePushParams
	// Status, unless 0, is how the service answers in place of taking a message. A redirect leads to the same endpoint.
	Status atomic.Int32
	// Requests counts all that came to its endpoint.
	Requests atomic.Int32

	t        *testing.T
	messages chan protocol.PushMessage
}

// Subscribe makes a subscription that only the holder of a VAPID key can push to.
func (s *Service) Subscribe(publicKey string) *Browser {
	private, _ := ecdh.P256().GenerateKey(rand.Reader)
	auth := []byte(rand.Text()[:16])
	path := "/" + rand.Text()
	b := &Browser{t: s.t, messages: make(chan protocol.PushMessage, 64), Params: protocol.SubscribePushParams{
		Endpoint: "https://" + Host + path, P256dh: encode(private.PublicKey().Bytes()), Auth: encode(auth),
		PushSettings: protocol.PushSettings{After: "0s"},
	}}
	s.mux.HandleFunc(path, func(w http.ResponseWriter, r *http.Request) {
		b.Requests.Add(1)
		// Closing a connection on an unread request resets it, and the sender may then never see the answer.
		body, _ := io.ReadAll(r.Body)
		if status := b.Status.Load(); status != 0 {
			w.Header().Set("Location", b.Params.Endpoint)
			w.WriteHeader(int(status))
			return
		}
		text, err := decrypt(body, private, auth)
		var message protocol.PushMessage
		if err := errors.Join(err, check(r, body, publicKey), json.Unmarshal(text, &message)); err != nil {
			s.t.Errorf("the push service refuses a message: %v", err)
		}
		b.messages <- message
		w.WriteHeader(http.StatusCreated)
	})
	return b
}

// Next waits for the next message.
func (b *Browser) Next() (message protocol.PushMessage) {
	b.t.Helper()
	select {
	case message = <-b.messages:
	case <-time.After(patience):
		b.t.Fatal("no push has come")
	}
	return message
}

// check holds a request to RFC 8030 and RFC 8292.
func check(r *http.Request, body []byte, publicKey string) error {
	if r.Method != http.MethodPost || r.Header.Get("TTL") == "" || r.Header.Get("Content-Encoding") != "aes128gcm" || len(body) > bodyBytes {
		return errors.New("it is no POST of at most 4,096 encrypted bytes with a TTL")
	}
	token, key, _ := strings.Cut(strings.TrimPrefix(r.Header.Get("Authorization"), "vapid t="), ", k=")
	signer, err := ecdsa.ParseUncompressedPublicKey(elliptic.P256(), decode(key))
	parts := strings.Split(token, ".")
	if err != nil || key != publicKey || len(parts) != 3 || len(decode(parts[2])) != 64 {
		return errors.New("it has no token of the key that was subscribed with")
	}
	digest := sha256.Sum256([]byte(parts[0] + "." + parts[1]))
	signature := decode(parts[2])
	if !ecdsa.Verify(signer, digest[:], new(big.Int).SetBytes(signature[:32]), new(big.Int).SetBytes(signature[32:])) {
		return errors.New("its token's signature is wrong")
	}
	var claims struct {
		Aud, Sub string
		Exp      int64
	}
	err = json.Unmarshal(decode(parts[1]), &claims)
	left := time.Until(time.Unix(claims.Exp, 0))
	if err != nil || claims.Aud != "https://"+Host || claims.Sub == "" || left <= 0 || left > 24*time.Hour {
		return errors.New("its token's claims are wrong")
	}
	return nil
}

func encode(data []byte) string { return base64.RawURLEncoding.EncodeToString(data) }

func decode(text string) []byte {
	data, _ := base64.RawURLEncoding.DecodeString(text)
	return data
}
