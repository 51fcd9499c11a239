package bpe

// The functions in this file do what the encodings' patterns do, without
// backtracking. Each returns the end of what it matches in s.

func o200kPiece(s string) int {
	const word = letter | mark
	first, next := classAt(s, 0)
	switch {
	case first&word != 0:
		return contraction(s, casedWord(s, 0))
	case first == number:
		return digits(s, next)
	}
	second, _ := classAt(s, next)
	switch {
	case first != newline && second&word != 0:
		return contraction(s, casedWord(s, next))
	case first == symbol || s[0] == ' ' && second == symbol:
		end := skip(s, next, symbol|mark)
		for end < len(s) && (s[end] == '\n' || s[end] == '\r' || s[end] == '/') {
			end++
		}
		return end
	}
	return whitespace(s)
}

func cl100kPiece(s string) int {
	const sign = symbol | mark
	if end := contraction(s, 0); end > 0 {
		return end
	}
	first, next := classAt(s, 0)
	switch {
	case first&letter != 0:
		return skip(s, next, letter)
	case first == number:
		return digits(s, next)
	}
	second, _ := classAt(s, next)
	switch {
	case first != newline && second&letter != 0:
		return skip(s, next, letter)
	case first&sign != 0 || s[0] == ' ' && second&sign != 0:
		return skip(s, skip(s, next, sign), newline)
	}
	return whitespace(s)
}

// casedWord matches capitals and then small letters, where a character without
// case passes for either. If it can, it ends on one that passes for small.
func casedWord(s string, i int) int {
	lastSmall := 0
	for {
		switch c, next := classAt(s, i); {
		case c == lower:
			return skip(s, next, lower|eitherCase)
		case c == upper:
			i = next
		case c&eitherCase != 0:
			i, lastSmall = next, next
		case lastSmall > 0:
			return lastSmall
		default:
			return i
		}
	}
}

// contraction matches an English ending such as 's or 'll at s[i], or nothing.
func contraction(s string, i int) int {
	if i+1 >= len(s) || s[i] != '\'' {
		return i
	}
	const small = 'a' - 'A'
	first, second := s[i+1]|small, byte(0)
	if i+2 < len(s) {
		second = s[i+2] | small
	}
	switch {
	case first == 's', first == 't', first == 'm', first == 'd':
		return i + 2
	case first == 'r' && second == 'e', first == 'v' && second == 'e', first == 'l' && second == 'l':
		return i + 3
	}
	return i
}

// digits matches up to two more digits at s[i].
func digits(s string, i int) int {
	for range 2 {
		c, next := classAt(s, i)
		if c != number {
			break
		}
		i = next
	}
	return i
}

// whitespace matches up to the last line break of a run of white space. A run
// without one leaves its last character to the piece that follows.
func whitespace(s string) int {
	end, last, lineEnd := 0, 0, 0
	for c, next := classAt(s, 0); c&space != 0; c, next = classAt(s, end) {
		last, end = end, next
		if c == newline {
			lineEnd = end
		}
	}
	switch {
	case lineEnd > 0:
		return lineEnd
	case last > 0 && end < len(s):
		return last
	}
	return end
}
