package rawjson

import (
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// Quote returns s as a JSON string. It leaves "<", ">" and "&" as they are.
func Quote(s string) string {
	if !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' || r == utf8.RuneError }) {
		return `"` + s + `"`
	}
	var b strings.Builder
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	_ = enc.Encode(s) // a string always encodes
	return strings.TrimSuffix(b.String(), "\n")
}

// Array returns the array of the given JSON values.
func Array(items []string) string { return "[" + strings.Join(items, ",") + "]" }

// Items returns the items of v, or nil if v is not an array.
func Items(v gjson.Result) []gjson.Result {
	if !v.IsArray() {
		return nil
	}
	var items []gjson.Result
	v.ForEach(func(_, item gjson.Result) bool {
		items = append(items, item)
		return true
	})
	return items
}

// IsObject reports whether s is one valid JSON object.
func IsObject(s string) bool {
	return strings.HasPrefix(strings.TrimSpace(s), "{") && json.Valid([]byte(s))
}

// Plain returns the valid JSON raw as a model reads it: with no white space
// between values, and no escape where a character can stand. So a value counts
// and compares the same whichever program wrote it.
func Plain(raw string) string {
	var b strings.Builder
	b.Grow(len(raw))
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; c {
		case ' ', '\t', '\r', '\n':
		case '"':
			end := stringEnd(raw, i)
			b.WriteString(plainString(raw[i:end]))
			i = end - 1
		default:
			b.WriteByte(c)
		}
	}
	return b.String()
}

// stringEnd returns the offset after the string that opens at start.
func stringEnd(raw string, start int) int {
	for i := start + 1; i < len(raw); i++ {
		switch raw[i] {
		case '\\':
			i++
		case '"':
			return i + 1
		}
	}
	return len(raw)
}

func plainString(quoted string) string {
	if !strings.Contains(quoted, `\u`) && !strings.Contains(quoted, `\/`) {
		return quoted
	}
	var s string
	if json.Unmarshal([]byte(quoted), &s) != nil || strings.ContainsRune(s, utf8.RuneError) {
		return quoted // half a surrogate pair can be written only as an escape
	}
	return Quote(s)
}
