package terms

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/clipperhouse/uax29/v2/sentences"
)

const ellipsis = "…"

// Line returns the start of text as one line of at most limit bytes and an ellipsis.
func Line(text string, limit int) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(text) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		if room := limit - line.Len(); len(word) > room {
			if room > limit/2 { // rather part of a long word than next to nothing
				for !utf8.RuneStart(word[room]) && room > 0 {
					room--
				}
				line.WriteString(word[:room])
			}
			return strings.TrimSpace(line.String()) + ellipsis
		}
		line.WriteString(word)
	}
	return line.String()
}

// Excerpt is like [Line], but if text is too long it starts at the sentence
// that shares most with the query's terms.
func (a *Analyzer) Excerpt(text string, query []string, limit int) string {
	if len(text) <= limit {
		return Line(text, limit)
	}
	start, most := 0, 0
	for it := sentences.FromString(text); it.Next(); {
		shared := slices.DeleteFunc(a.Set(it.Value()), func(term string) bool { return !slices.Contains(query, term) })
		if len(shared) > most {
			start, most = it.Start(), len(shared)
		}
	}
	if start == 0 {
		return Line(text, limit)
	}
	return ellipsis + Line(text[start:], limit)
}

// Mentions reports whether text has the words of phrase in a row, whatever their case and punctuation.
func Mentions(text, phrase string) bool {
	want, have := Words(phrase), Words(text)
	for i := 0; len(want) > 0 && i+len(want) <= len(have); i++ {
		if slices.Equal(have[i:i+len(want)], want) {
			return true
		}
	}
	return false
}
