package contextmgr

import (
	"encoding/binary"
	"iter"
	"regexp"
	"slices"
	"strconv"

	"github.com/winnow/winnow/chat"
)

// A piece is what can be cut and recalled by itself: a text, a call's
// arguments or a media part, at the top of a message or inside a result.
type piece struct {
	*chat.Part
	n      int              // its number within the message
	index  int              // of the message's part that is or holds it
	inner  int              // of the piece within result
	result *chat.ToolResult // nil at the top
	sealed bool             // signed or pinned
	bound  bool             // covered by the signature of reasoning later in the message
}

func pieces(m *chat.Message) iter.Seq[piece] {
	return func(yield func(piece) bool) {
		lastSigned, n := -1, 0
		for i := range m.Parts {
			if signedReasoning(m.Parts[i]) {
				lastSigned = i
			}
		}
		visit := func(p piece) bool {
			if p.Injected || p.Kind != chat.KindText && p.Kind != chat.KindCall && p.Kind != chat.KindMedia {
				return true
			}
			p.n, n = n, n+1
			p.sealed = p.Signature != "" || p.Pinned || m.Parts[p.index].Pinned
			p.bound = p.index < lastSigned
			return yield(p)
		}
		for i := range m.Parts {
			part := &m.Parts[i]
			if part.Kind != chat.KindResult {
				if !visit(piece{Part: part, index: i}) {
					return
				}
				continue
			}
			for j := range part.Result.Content {
				if !visit(piece{Part: &part.Result.Content[j], index: i, inner: j, result: part.Result}) {
					return
				}
			}
		}
	}
}

// anyPart reports whether any of parts, or of the parts in their results, matches.
func anyPart(parts []chat.Part, match func(chat.Part) bool) bool {
	return slices.ContainsFunc(parts, func(p chat.Part) bool {
		return match(p) || p.Result != nil && slices.ContainsFunc(p.Result.Content, match)
	})
}

func signedReasoning(p chat.Part) bool { return p.Kind == chat.KindReasoning && p.Signature != "" }

// content returns the piece's text or arguments.
func (p piece) content() string {
	if p.Kind == chat.KindCall {
		return p.Call.Arguments
	}
	return p.Text
}

// handle names piece n of the message with the given fingerprint. Twelve
// decimal digits are 40 bits in four tokens, half of what hexadecimal costs.
func handle(message chat.Fingerprint, n int) string {
	const handles = 1e12
	number := (binary.BigEndian.Uint64(message[:])%handles + uint64(n)) % handles
	return "r" + strconv.FormatUint(handles+number, 10)[1:] // with its leading zeros
}

var handlePattern = regexp.MustCompile(`\br\d{12}\b`)

// Resolve returns the text, tool call or media part of history that a handle
// in one of its views stands for.
func Resolve(history []chat.Message, name string) (chat.Part, bool) {
	history, _ = chat.Repair(history)
	for i := range history {
		fingerprint := history[i].Fingerprint()
		for p := range pieces(&history[i]) {
			if handle(fingerprint, p.n) == name {
				return *p.Part, true
			}
		}
	}
	return chat.Part{}, false
}
