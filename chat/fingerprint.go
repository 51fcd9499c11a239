package chat

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"hash"
	"io"
)

// A Fingerprint identifies content by its SHA-256 hash. Fingerprints are
// stored, so the way in which they are computed never changes.
type Fingerprint [sha256.Size]byte

// String returns the fingerprint in hexadecimal.
func (f Fingerprint) String() string { return hex.EncodeToString(f[:]) }

// Fingerprint identifies what a message says and who said it. It leaves out
// what frameworks rewrite after a hook has seen a message: ids, cache markers,
// native fields and injected parts.
func (m Message) Fingerprint() Fingerprint {
	h := fieldHash{sha256.New()}
	h.write(string(m.Role), m.Sender.Name, string(m.Sender.Kind))
	h.parts(m.Parts)
	return Fingerprint(h.Sum(nil))
}

type fieldHash struct{ hash.Hash }

// write puts a length before each field, so that no two lists read alike.
func (h fieldHash) write(fields ...string) {
	var size [binary.MaxVarintLen64]byte
	for _, field := range fields {
		_, _ = h.Write(binary.AppendUvarint(size[:0], uint64(len(field)))) // a hash never fails
		_, _ = io.WriteString(h.Hash, field)
	}
}

func (h fieldHash) parts(parts []Part) {
	for _, p := range parts {
		if p.Injected {
			continue
		}
		h.write(string(p.Kind), p.Text, p.Signature)
		switch {
		case p.Kind == KindMedia && p.Media != nil:
			h.write(p.Media.Type, p.Media.Data, p.Media.URL)
		case p.Kind == KindCall && p.Call != nil:
			h.write(p.Call.Name, p.Call.Arguments)
		case p.Kind == KindResult && p.Result != nil:
			outcome := "ok"
			if p.Result.IsError {
				outcome = "error"
			}
			h.write(p.Result.Name, outcome)
			h.parts(p.Result.Content)
			h.write("end")
		case p.Kind == KindOpaque:
			h.write(string(p.Native.JSON))
		}
	}
}
