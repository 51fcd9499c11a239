package store

import (
	"bytes"
	"crypto/aes"
	"crypto/cipher"
	"encoding/binary"
	"fmt"
	"slices"
)

// The first byte of a stored value says what follows.
const (
	plainValue     = 0 // the value itself
	encryptedValue = 1 // a key id, a nonce, the ciphertext and its tag

	encryptedHeader = 1 + len(keyID{})
)

// A codec puts values into their stored form, and takes them out. The zero codec does not encrypt.
type codec struct {
	ids         []keyID
	ciphers     []cipher.AEAD
	acceptPlain bool
}

func newCodec(cfg Config) (codec, error) {
	c := codec{acceptPlain: cfg.AcceptPlain}
	for i, key := range cfg.Keys {
		if key == (Key{}) {
			return codec{}, fmt.Errorf("%w: key %d is all zeros", ErrKey, i+1)
		}
		block, err := aes.NewCipher(key[:])
		if err != nil {
			return codec{}, err
		}
		aead, err := cipher.NewGCMWithRandomNonce(block)
		if err != nil {
			return codec{}, err
		}
		c.ids, c.ciphers = append(c.ids, key.id()), append(c.ciphers, aead)
	}
	return c, nil
}

func (c codec) encrypts() bool { return len(c.ids) > 0 }

// header is how the values that the codec writes begin.
func (c codec) header() []byte {
	if c.encrypts() {
		return append([]byte{encryptedValue}, c.ids[0][:]...)
	}
	return []byte{plainValue}
}

// current reports whether stored is in the form that seal would give it.
func (c codec) current(stored []byte) bool { return bytes.HasPrefix(stored, c.header()) }

func (c codec) seal(at slot, value []byte) []byte {
	if c.encrypts() {
		return c.ciphers[0].Seal(c.header(), nil, value, at.bytes())
	}
	return slices.Concat(c.header(), value)
}

// open does not copy a value that is not encrypted.
func (c codec) open(at slot, stored []byte) ([]byte, error) {
	switch {
	case len(stored) > 0 && stored[0] == plainValue:
		if c.encrypts() && !c.acceptPlain {
			return nil, fmt.Errorf("%v is not encrypted: it is older than the keys, or else %w", at, ErrDamaged)
		}
		return slices.Clip(stored[1:]), nil
	case len(stored) >= encryptedHeader && stored[0] == encryptedValue:
		id := keyID(stored[1:encryptedHeader])
		i := slices.Index(c.ids, id)
		if i < 0 {
			return nil, fmt.Errorf("%w: %v needs the key with id %v", ErrKey, at, id)
		}
		if value, err := c.ciphers[i].Open(nil, nil, stored[encryptedHeader:], at.bytes()); err == nil {
			return value, nil
		}
	}
	return nil, fmt.Errorf("%v is %w", at, ErrDamaged)
}

// A slot is where a value lies: under a key, or at a position in a log. An
// encrypted value is bound to its slot, so it cannot be moved to another user.
type slot struct {
	space, key string
	seq        int64
}

func (s slot) bytes() []byte {
	b := binary.BigEndian.AppendUint64(nil, uint64(s.seq))
	b = binary.BigEndian.AppendUint64(b, uint64(len(s.space)))
	return append(append(b, s.space...), s.key...)
}

func (s slot) String() string {
	if s.key == "" {
		return fmt.Sprintf("entry %d of %q", s.seq, s.space)
	}
	return fmt.Sprintf("record %q of %q", s.key, s.space)
}
