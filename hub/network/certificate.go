package network

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"switchboard/internal/durable"
	"switchboard/internal/fault"
	"switchboard/internal/userpath"
)

// CertificateFile holds, among a hub's files, the certificate that it made and its key.
const CertificateFile = "certificate.pem"

// certificate loads the user's certificate, or else the hub's own, which it makes on first use.
func (l *Listener) certificate(s Settings) (certificate tls.Certificate, err error) {
	place := l.files.Place(CertificateFile)
	if s.CertFile != "" {
		place = l.locate(s.CertFile)
		certificate, err = tls.LoadX509KeyPair(place, l.locate(s.KeyFile))
	} else {
		both, unread := durable.ReadFile(l.files, CertificateFile)
		if errors.Is(unread, fs.ErrNotExist) {
			both, unread = makeCertificate()
			if unread == nil {
				unread = l.files.Write(CertificateFile, both)
			}
		}
		if unread != nil {
			return certificate, unread
		}
		certificate, err = tls.X509KeyPair(both, both)
	}
	if err != nil {
		return certificate, fault.Invalid.Errorf("the certificate %s cannot be used: %v", place, err)
	}
	return certificate, nil
}

func (l *Listener) locate(name string) string {
	name, _ = userpath.Expand(name)
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(l.home, name)
}

// makeCertificate returns a certificate and its key. It lasts long, since a new one breaks every pin.
func makeCertificate() ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Switchboard hub"}, NotBefore: time.Now().AddDate(0, 0, -1), NotAfter: time.Now().AddDate(30, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	public, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	private, err2 := x509.MarshalPKCS8PrivateKey(key)
	if err := errors.Join(err, err2); err != nil {
		return nil, err
	}
	return append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: public}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...), nil
}
