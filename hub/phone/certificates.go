package phone

import (
	"context"
	"crypto/sha256"
	"crypto/tls"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"time"

	"golang.org/x/crypto/acme/autocert"

	"switchboard/internal/durable"
	"switchboard/sessions/protocol"
)

// cache keeps an ACME account and its certificates among a hub's files, which a team hub's standby has too.
type cache struct {
	// open ends with the listener. The files may be closed after that.
	open   context.Context
	files  durable.Files
	folder string
}

// cacheFor gives each authority a folder, so that a certificate from a staging one is not taken for a real one.
func (a *Access) cacheFor(open context.Context, p protocol.DomainParams) cache {
	sum := sha256.Sum256([]byte(p.Directory))
	return cache{open: open, files: a.files, folder: fmt.Sprintf("acme/%x", sum[:6])}
}

func (c cache) Get(_ context.Context, name string) ([]byte, error) {
	if err := c.open.Err(); err != nil {
		return nil, err
	}
	data, err := durable.ReadFile(c.files, c.place(name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, autocert.ErrCacheMiss
	}
	return data, err
}

func (c cache) Put(_ context.Context, name string, data []byte) error {
	if err := c.open.Err(); err != nil {
		return err
	}
	return c.files.Write(c.place(name), data)
}

func (c cache) Delete(_ context.Context, name string) error {
	if err := c.open.Err(); err != nil {
		return err
	}
	return c.files.Remove(c.place(name))
}

// place stays within the folder, since a name may come from a stranger's handshake.
func (c cache) place(name string) string { return c.folder + path.Clean("/"+name) }

// checkCertificate returns when the domain's certificate ends, and an error if it should have been renewed by now.
func (a *Access) checkCertificate(p protocol.DomainParams) (expiresAt time.Time, _ error) {
	both, err := a.cacheFor(a.ctx, p).Get(a.ctx, p.Domain)
	if err != nil {
		return expiresAt, fmt.Errorf("there is no certificate for %s: %s", p.Domain, reachAdvice(p))
	}
	certificate, err := tls.X509KeyPair(both, both)
	if err != nil {
		return expiresAt, fmt.Errorf("the certificate for %s cannot be read (%w): set the domain up again", p.Domain, err)
	}
	expiresAt = certificate.Leaf.NotAfter.UTC()
	// Renewal begins with a third of its life left, or 30 days if that is less.
	if time.Until(expiresAt) < min(expiresAt.Sub(certificate.Leaf.NotBefore)/6, 15*24*time.Hour) {
		return expiresAt, fmt.Errorf("the certificate for %s has not been renewed: %s", p.Domain, reachAdvice(p))
	}
	return expiresAt, nil
}
