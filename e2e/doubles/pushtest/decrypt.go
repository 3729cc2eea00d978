package pushtest

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"crypto/ecdh"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
)

// decrypt reads a message as a browser does, by RFC 8291. It shares no code with the sender.
func decrypt(body []byte, private *ecdh.PrivateKey, auth []byte) ([]byte, error) {
	// The header has a salt of 16 bytes, a record size of 4, and the sender's key after its length.
	const keyAt, headerBytes = 21, 21 + 65
	if len(body) < headerBytes || body[keyAt-1] != 65 {
		return nil, errors.New("the header has no key of the sender")
	}
	salt, senderKey := body[:16], body[keyAt:headerBytes]
	sender, err := ecdh.P256().NewPublicKey(senderKey)
	if err != nil {
		return nil, err
	}
	shared, err := private.ECDH(sender)
	if err != nil {
		return nil, err
	}
	// These fail only for lengths that are not asked for here.
	secret, _ := hkdf.Key(sha256.New, shared, auth, "WebPush: info\x00"+string(private.PublicKey().Bytes())+string(senderKey), 32)
	key, _ := hkdf.Key(sha256.New, secret, salt, "Content-Encoding: aes128gcm\x00", 16)
	nonce, _ := hkdf.Key(sha256.New, secret, salt, "Content-Encoding: nonce\x00", 12)
	block, _ := aes.NewCipher(key)
	gcm, _ := cipher.NewGCM(block)
	padded, err := gcm.Open(nil, nonce, body[headerBytes:], nil)
	if err != nil {
		return nil, err
	}
	text, isLast := bytes.CutSuffix(bytes.TrimRight(padded, "\x00"), []byte{2})
	if !isLast {
		return nil, errors.New("the record is not marked as the last")
	}
	return text, nil
}
