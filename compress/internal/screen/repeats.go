package screen

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// These bound the work spent on one node, which keeps the whole linear.
const (
	longName = 2048 // a longer name is not searched for repeats
	maxParts = 256  // nor matched against more descendants than this
)

// dropRepeats removes text that both a node and its descendants show. Browsers
// name a link, a cell or a row by joining all that is in it.
func (n *Node) dropRepeats() {
	if n.Name == "" && n.Value == "" || len(n.Children) == 0 || n.kind == page {
		return
	}
	hasStructure := slices.ContainsFunc(n.Children, func(c *Node) bool { return !c.isText() })
	if !n.Control && hasStructure && n.Detail == "" {
		if s := (speller{rest: n.Name}); s.spell(n.Children) && s.rest == "" {
			n.Name = ""
			return
		}
	}
	if !n.Control && len(n.Children) > labelTexts && hasStructure {
		return // a text that a large group's name happens to contain is no repeat
	}
	n.Children = slices.DeleteFunc(n.Children, func(c *Node) bool {
		return c.isPlain() && c.kind != cell && c.Name != "" && (repeats(n.Name, c.Name) || repeats(n.Detail, c.Name) || c.Name == n.Value)
	})
}

// repeats reports whether part stands in whole, and not only inside a word.
func repeats(whole, part string) bool {
	if whole == part || part == "" {
		return true
	}
	if len(whole) > longName {
		return false
	}
	before, after, found := strings.Cut(whole, part)
	return found && !joins(before, part) && !joins(part, after)
}

// joins reports whether a word runs from the end of a into b.
func joins(a, b string) bool {
	last, _ := utf8.DecodeLastRuneInString(a)
	first, _ := utf8.DecodeRuneInString(b)
	return isWordRune(last) && isWordRune(first)
}

func isWordRune(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// A speller checks off a name against the texts of a node's descendants, in order.
type speller struct {
	rest  string
	parts int
}

func (s *speller) spell(nodes []*Node) bool {
	for _, n := range nodes {
		if s.parts++; s.parts > maxParts {
			return false
		}
		if !s.take(n.Name) && !s.spell(n.Children) {
			return false
		}
		s.take(n.Value)
	}
	return true
}

// take checks off text, if the name goes on with it.
func (s *speller) take(text string) bool {
	rest := s.rest
	for part := range strings.SplitSeq(text, separator) {
		after, ok := strings.CutPrefix(rest, part)
		if !ok || part == "" || joins(part, after) {
			return false
		}
		rest = strings.TrimLeft(after, " |·•")
	}
	s.rest = rest
	return true
}

// dropCaptions removes each text that only repeats the name of the control beside it.
func dropCaptions(nodes []*Node) []*Node {
	names := func(control, text *Node) bool { return control.Control && control.Name == text.Name }
	out := nodes[:0]
	for i, n := range nodes {
		caption := n.isText() && n.Ref == "" && (len(out) > 0 && names(out[len(out)-1], n) || i+1 < len(nodes) && names(nodes[i+1], n))
		if !caption {
			out = append(out, n)
		}
	}
	return out
}
