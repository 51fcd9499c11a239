// Package lookup reads and searches texts a page at a time, for the recall tool.
package lookup

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/winnow/winnow/tokens"
)

// A Text is something that a model can ask for by its handle.
type Text struct{ Handle, Content string }

// A Reader gives answers of at most PageTokens, plus one line of heading.
type Reader struct {
	Counter    tokens.Counter
	PageTokens int
}

// Page returns the nth page of text, from 1. After their first lines, the pages
// add up to the text exactly.
func (r Reader) Page(text Text, n int) string {
	ends := r.pageEnds(text.Content)
	if n > len(ends) {
		return fmt.Sprintf("%s has no page %d: the last is page %d.", text.Handle, n, len(ends))
	}
	start := 0
	if n > 1 {
		start = ends[n-2]
	}
	return fmt.Sprintf("%s, page %d of %d:\n%s", text.Handle, n, len(ends), text.Content[start:ends[n-1]])
}

// pageEnds returns the offset at which each page ends.
func (r Reader) pageEnds(s string) []int {
	ends := []int{r.pageLength(s)}
	for end := ends[0]; end < len(s); {
		end += r.pageLength(s[end:])
		ends = append(ends, end)
	}
	return ends
}

// pageLength returns how many bytes of s make a page. A page ends with a line
// if that leaves it half full, and is never empty, so a text of one long line
// is paged like any other.
func (r Reader) pageLength(s string) int {
	const mostBytesPerToken = 6
	for n := min(len(s), r.PageTokens*mostBytesPerToken); ; {
		if n < len(s) {
			if line := strings.LastIndexByte(s[:n], '\n') + 1; line > n/2 {
				n = line
			}
			n = runeStart(s, n)
		}
		if n == 0 {
			_, n = utf8.DecodeRuneInString(s)
			return n
		}
		count := r.Counter.Count(s[:n])
		if count <= r.PageTokens {
			return n
		}
		n = n * r.PageTokens / count
	}
}

// runeStart moves the offset i back to the start of a character.
func runeStart(s string, i int) int {
	for i > 0 && i < len(s) && !utf8.RuneStart(s[i]) {
		i--
	}
	return i
}
