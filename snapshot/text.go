package snapshot

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const ellipsis = "…"

// clip returns a copy of s that is valid UTF-8 and at most limit bytes long.
// It copies so that a stored snapshot does not keep a whole history alive.
func clip(s string, limit int) string {
	s = strings.ToValidUTF8(head(s, 2*limit), "\uFFFD")
	if len(s) <= limit {
		return strings.Clone(s)
	}
	s = head(s, limit-len(ellipsis))
	// Half an identifier misleads, so a cut falls between words where it can.
	if space := strings.LastIndexByte(s, ' '); space > len(s)*2/3 {
		s = s[:space]
	}
	return s + ellipsis
}

// head returns at most the first n bytes of s, and no part of a character.
func head(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for end := n; end > max(n-utf8.UTFMax, 0); end-- {
		if utf8.RuneStart(s[end]) {
			return s[:end]
		}
	}
	return s[:n]
}

// brief returns the start of s as one line, with single spaces.
func brief(s string, limit int) string {
	return clip(strings.Join(strings.Fields(head(s, 4*limit)), " "), limit)
}

// oneLine turns everything that could end a line, or move a cursor, into a space.
func oneLine(s string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsControl(r) || r == '\u2028' || r == '\u2029' {
			return ' '
		}
		return r
	}, s)
}

func containsAny(s string, phrases ...string) bool {
	for _, phrase := range phrases {
		if strings.Contains(s, phrase) {
			return true
		}
	}
	return false
}

// A wordSet is a fixed vocabulary.
type wordSet map[string]bool

func words(list string) wordSet {
	set := wordSet{}
	for word := range strings.FieldsSeq(list) {
		set[word] = true
	}
	return set
}

func (s wordSet) hasAny(words []string) bool {
	for _, word := range words {
		if s[word] {
			return true
		}
	}
	return false
}
