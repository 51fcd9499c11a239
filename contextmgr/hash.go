package contextmgr

import (
	"encoding/binary"
	"hash/maphash"
	"math/bits"

	"github.com/winnow/winnow/chat"
)

// A hasher makes memo keys. It is some twenty times faster than a fingerprint,
// and valid only within one manager.
type hasher struct {
	seed  maphash.Seed
	sum   uint64
	trail *trail // may be nil
}

func (m *Manager) hasher() hasher { return hasher{seed: m.seed} }

func (h hasher) number(n uint64) hasher {
	const odd = 0x9e3779b97f4a7c15 // spreads each bit over the product
	hi, lo := bits.Mul64(h.sum^n^odd, odd)
	h.sum = hi ^ lo
	return h
}

func (h hasher) text(s string) hasher {
	if s == "" {
		return h.number(0)
	}
	if h.trail != nil && len(s) >= minTrailText {
		return h.number(h.trail.hash(h.seed, s))
	}
	// Comparable hashes a long string in one pass, and String in small blocks.
	return h.number(maphash.Comparable(h.seed, s))
}

func (h hasher) bytes(b []byte) hasher {
	if len(b) == 0 {
		return h.number(0)
	}
	return h.number(maphash.Bytes(h.seed, b))
}

func (h hasher) fingerprint(f *chat.Fingerprint) hasher {
	return h.number(binary.LittleEndian.Uint64(f[:]))
}

func (h hasher) flags(flags ...bool) hasher {
	var n uint64
	for _, set := range flags {
		if n <<= 1; set {
			n++
		}
	}
	return h.number(n)
}

// message covers everything that a message's facts and forms depend on.
func (h hasher) message(m *chat.Message) hasher {
	return h.text(string(m.Role)).text(m.Sender.Name).text(string(m.Sender.Kind)).bytes(m.Native.JSON).parts(m.Parts)
}

func (h hasher) parts(parts []chat.Part) hasher {
	h = h.number(uint64(len(parts)))
	for i := range parts {
		p := &parts[i]
		h = h.text(string(p.Kind)).text(p.Text).text(p.Signature).bytes(p.Native.JSON).
			flags(p.Injected, p.Pinned, p.Media != nil, p.Call != nil, p.Result != nil, p.Result != nil && p.Result.IsError)
		if p.Media != nil {
			h = h.text(p.Media.Type).text(p.Media.Data).text(p.Media.URL)
		}
		if p.Call != nil {
			h = h.text(p.Call.Name).text(p.Call.Arguments)
		}
		if p.Result != nil {
			h = h.text(p.Result.Name).parts(p.Result.Content)
		}
	}
	return h
}

func (h hasher) tools(tools []chat.Tool) hasher {
	h = h.text("tools")
	for i := range tools {
		t := &tools[i]
		h = h.text(t.Name).text(t.Description).bytes(t.Parameters).bytes(t.Native.JSON)
	}
	return h
}
