package rawjson

import (
	"encoding/json"
	"strings"
)

// valid gives the verdict of [json.Valid], sooner for a document that is mostly
// text, as a conversation is. It checks the strings itself, and leaves to
// json.Valid the skeleton that remains when they are emptied.
func valid(data []byte) bool {
	var skeleton []byte
	for i := 0; i < len(data); i++ {
		if skeleton = append(skeleton, data[i]); data[i] != '"' {
			continue
		}
		if i = closingQuote(data, i+1); i < 0 {
			return false
		}
		skeleton = append(skeleton, '"')
	}
	return json.Valid(skeleton)
}

// closingQuote returns the offset of the quote that closes the string whose
// content starts at i, or -1 if the string is not valid.
func closingQuote(data []byte, i int) int {
	for ; i < len(data); i++ {
		switch c := data[i]; {
		case c > '"' && c != '\\':
		case c == '"':
			return i
		case c < ' ':
			return -1
		case c == '\\':
			n := escapeLength(data[i+1:])
			if n == 0 {
				return -1
			}
			i += n
		}
	}
	return -1
}

// escapeLength returns the length of the escape that follows a backslash, or 0
// if there is none.
func escapeLength(rest []byte) int {
	if len(rest) == 0 {
		return 0
	}
	switch rest[0] {
	case '"', '\\', '/', 'b', 'f', 'n', 'r', 't':
		return 1
	case 'u':
		if n := len("u0000"); len(rest) >= n && strings.Trim(string(rest[1:n]), "0123456789abcdefABCDEF") == "" {
			return n
		}
	}
	return 0
}
