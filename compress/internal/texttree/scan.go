package texttree

import "strings"

// cutWord splits s after its first word: letters, digits, hyphens and underscores.
func cutWord(s string) (word, rest string) {
	i := 0
	for i < len(s) && (s[i]|0x20 >= 'a' && s[i]|0x20 <= 'z' || s[i] >= '0' && s[i] <= '9' || s[i] == '-' || s[i] == '_') {
		i++
	}
	return s[:i], s[i:]
}

func startsQuoted(s string) bool { return s != "" && (s[0] == '"' || s[0] == '\'') }

// cutQuoted splits s after the quoted string with which it starts. It undoes the
// escaping of that quote, and leaves other escapes as the agent would have seen them.
func cutQuoted(s string) (content, rest string, ok bool) {
	if !startsQuoted(s) {
		return "", s, false
	}
	for i := 1; i < len(s); i++ {
		switch s[i] {
		case '\\':
			i++
		case s[0]:
			content = s[1:i]
			if strings.IndexByte(content, '\\') >= 0 {
				content = strings.ReplaceAll(content, `\`+s[:1], s[:1])
			}
			return content, s[i+1:], true
		}
	}
	return "", s, false
}

// cutBracketed splits "[word]rest".
func cutBracketed(s string) (word, rest string, ok bool) {
	if rest, ok = strings.CutPrefix(s, "["); !ok {
		return "", s, false
	}
	word, rest = cutWord(rest)
	if rest, ok = strings.CutPrefix(rest, "]"); !ok || word == "" {
		return "", s, false
	}
	return word, rest, true
}
