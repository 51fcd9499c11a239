package bpe

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"math"
	"math/bits"

	"github.com/pkoukk/tiktoken-go-loader/assets"
)

// A rank is a token's place in the order of merging.
type rank = uint32

const noRank rank = math.MaxUint32

// A vocabulary finds the rank of a token. Against a map[string]rank it loads
// several times faster, holds nothing that the garbage collector has to scan,
// and settles most look-ups with one read of memory.
type vocabulary struct {
	slots []slot // a hash table with linear probing, at most half full
	shift int    // turns a hash into an index of slots
	tails []byte // what follows the head of each long token
	pairs [1 << 16]rank
}

// headSize is how many of a token's bytes fit in its slot.
const headSize = 8

type slot struct {
	head     uint64
	tail     uint32 // an offset in tails
	rankSize uint32 // rank<<8 | size; 0 in an empty slot
}

// loadVocabulary reads an embedded file that has a line for each token, in
// order of rank: the token in base64, a space and the rank. The file is part
// of the program, so a fault in it is a broken build, and panics.
func loadVocabulary(name string) *vocabulary {
	file, err := assets.Assets.ReadFile(name + ".tiktoken")
	if err != nil {
		panic(fmt.Errorf("bpe: %w", err))
	}
	width := bits.Len(uint(2 * bytes.Count(file, []byte{'\n'})))
	v := &vocabulary{slots: make([]slot, 1<<width), shift: 64 - width}
	for i := range v.pairs {
		v.pairs[i] = noRank
	}
	var token []byte
	var next rank
	for line := range bytes.Lines(file) {
		encoded, _, _ := bytes.Cut(line, []byte{' '})
		if token, err = base64.StdEncoding.AppendDecode(token[:0], encoded); err != nil {
			panic(fmt.Errorf("bpe: token %d of %s: %w", next, name, err))
		}
		v.add(string(token), next)
		next++
	}
	return v
}

func (v *vocabulary) add(token string, r rank) {
	if len(token) == 2 {
		v.pairs[pairAt(token, 0)] = r
	}
	head, i := v.locate(token)
	for v.slots[i].rankSize != 0 {
		i = (i + 1) & (len(v.slots) - 1)
	}
	v.slots[i] = slot{head, uint32(len(v.tails)), r<<8 | uint32(len(token))}
	if len(token) > headSize {
		v.tails = append(v.tails, token[headSize:]...)
	}
}

// rank returns the rank of s, which is not empty, or noRank if it is no token.
func (v *vocabulary) rank(s string) rank {
	for head, i := v.locate(s); v.slots[i].rankSize != 0; i = (i + 1) & (len(v.slots) - 1) {
		slot := &v.slots[i]
		if slot.head == head && int(uint8(slot.rankSize)) == len(s) &&
			(len(s) <= headSize || string(v.tails[slot.tail:][:len(s)-headSize]) == s[headSize:]) {
			return slot.rankSize >> 8
		}
	}
	return noRank
}

// locate returns the head of s, and the slot at which a search for s starts.
// With the length, the head tells apart all strings of up to headSize bytes.
func (v *vocabulary) locate(s string) (head uint64, index int) {
	const golden = 0x9E3779B97F4A7C15 // 2⁶⁴/φ, which spreads keys over the high bits
	n := len(s)
	salt := uint64(n)
	switch {
	case n > headSize:
		head = load32(s) | load32(s[4:])<<32
		salt += load32(s[n-4:]) << 8
	case n >= 4:
		head = load32(s) | load32(s[n-4:])<<32
	default:
		head = uint64(s[0]) | uint64(s[n/2])<<8 | uint64(s[n-1])<<16
	}
	return head, int((head*golden + salt) * golden >> v.shift)
}

func load32(s string) uint64 {
	_ = s[3] // one bounds check lets the compiler make this one load
	return uint64(uint32(s[0]) | uint32(s[1])<<8 | uint32(s[2])<<16 | uint32(s[3])<<24)
}

func pairAt(s string, i int) uint16 { return uint16(s[i]) | uint16(s[i+1])<<8 }
