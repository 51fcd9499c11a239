package bpe

import (
	"unicode"
	"unicode/utf8"
)

// A class is a set of the kinds of character that the patterns tell apart.
// The end of the text is in none of them.
type class uint8

const (
	upper    class = 1 << iota // Lu, Lt
	lower                      // Ll
	caseless                   // Lm, Lo
	mark                       // M
	number                     // N
	newline                    // \r, \n
	blank                      // other white space
	symbol                     // all else

	letter     = upper | lower | caseless
	eitherCase = caseless | mark
	space      = newline | blank
)

var asciiClasses = func() (classes [utf8.RuneSelf]class) {
	for r := range classes {
		classes[r] = classOf(rune(r))
	}
	return classes
}()

func classOf(r rune) class {
	switch {
	case 0x4E00 <= r && r <= 0x9FFF: // the common Han characters, spared the searches below
		return caseless
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsLetter(r):
		if unicode.IsTitle(r) {
			return upper
		}
		return caseless
	case r == '\r' || r == '\n':
		return newline
	case unicode.IsSpace(r):
		return blank
	case unicode.IsMark(r):
		return mark
	case unicode.IsNumber(r):
		return number
	}
	return symbol
}

// classAt returns the class of the character at s[i], and where the next one starts.
func classAt(s string, i int) (c class, next int) {
	if i >= len(s) {
		return 0, i
	}
	if b := s[i]; b < utf8.RuneSelf {
		return asciiClasses[b], i + 1
	}
	r, size := utf8.DecodeRuneInString(s[i:])
	return classOf(r), i + size
}

// skip returns the end of the run of characters in set that starts at s[i].
func skip(s string, i int, set class) int {
	for i < len(s) {
		if b := s[i]; b < utf8.RuneSelf {
			if asciiClasses[b]&set == 0 {
				break
			}
			i++
		} else if c, next := classAt(s, i); c&set != 0 {
			i = next
		} else {
			break
		}
	}
	return i
}
