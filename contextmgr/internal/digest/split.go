package digest

import (
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	// maxLineBytes is where a long line is broken, so that part of it can be quoted.
	maxLineBytes = 240
	// maxFieldBytes tells a JSON field that fits among others from a text of its own.
	maxFieldBytes = 120
	// maxJSONDepth bounds the work on nested JSON; anything deeper is read as text.
	maxJSONDepth = 12
)

// A fragment is one quotable line of a text.
type fragment struct {
	text     string
	number   int32 // in its file, if the tool numbered it
	identity bool  // names an item of a JSON list
	replaced bool  // is the old side of an edit
	fields   bool  // is the short fields at the top of a JSON text
}

// split calls yield with the lines of text. JSON is unfolded into a line for
// each record, and the strings in it are unescaped, as the agent would write them.
func split(text string, yield func(fragment)) {
	if t := strings.TrimSpace(text); t != "" && (t[0] == '{' || t[0] == '[') && gjson.Valid(t) {
		splitJSON(gjson.Parse(t), "", 0, yield)
		return
	}
	splitText(text, false, yield)
}

func splitText(text string, replaced bool, yield func(fragment)) {
	for text != "" {
		var raw string
		raw, text, _ = strings.Cut(text, "\n")
		number, rest := unnumber(trimEnd(raw))
		for more := true; more; more = rest != "" {
			n := breakAt(rest)
			yield(fragment{text: rest[:n], number: number, replaced: replaced})
			rest = rest[n:]
		}
	}
}

func trimEnd(s string) string {
	for s != "" && s[len(s)-1] <= ' ' {
		s = s[:len(s)-1]
	}
	return s
}

// unnumber takes off the line number that file viewers print, as in "  12\tcode" or "12→code".
func unnumber(line string) (number int32, rest string) {
	i := 0
	for i < len(line) && line[i] == ' ' {
		i++
	}
	start := i
	for ; i < len(line) && i-start < 7 && line[i] >= '0' && line[i] <= '9'; i++ {
		number = 10*number + int32(line[i]-'0')
	}
	switch {
	case i == start:
	case i == len(line) && start > 0:
		return number, ""
	case strings.HasPrefix(line[i:], "\t") && start > 0:
		return number, line[i+1:]
	case strings.HasPrefix(line[i:], "→"):
		return number, line[i+len("→"):]
	}
	return 0, line
}

// breakAt returns the length of the first quotable part of line: up to a
// sentence's end if it can, or else a word's.
func breakAt(line string) int {
	if len(line) <= maxLineBytes {
		return len(line)
	}
	for _, stop := range []string{". ", " ", ","} {
		if i := strings.LastIndex(line[:maxLineBytes], stop); i > maxLineBytes/3 {
			return i + len(stop)
		}
	}
	return len(clip(line, maxLineBytes))
}

// clip returns at most n bytes of s, in whole characters.
func clip(s string, n int) string {
	if len(s) <= n {
		return s
	}
	for n > 1 && !utf8.RuneStart(s[n]) {
		n--
	}
	return s[:n]
}

func splitJSON(v gjson.Result, key string, depth int, yield func(fragment)) {
	if v.Type != gjson.JSON || depth == maxJSONDepth {
		splitText(v.String(), replacedField(key), yield)
		return
	}
	var identity, detail record
	type field struct {
		key   string
		value gjson.Result
	}
	var long []field
	for k, value := range v.ForEach {
		name := key
		if v.IsObject() {
			name = k.Str
		}
		switch text := value.String(); {
		case text == "" || text == "[]" || text == "{}":
		case value.Type == gjson.JSON || longField(name, text):
			long = append(long, field{name, value})
		case v.IsObject() && identifies(name):
			identity.add(name, text)
		default:
			detail.add(k.Str, text)
		}
	}
	for _, text := range identity {
		yield(fragment{text: text, identity: depth == 1 || depth == 2, fields: depth == 0})
	}
	for _, text := range detail {
		yield(fragment{text: text, fields: depth == 0})
	}
	for _, f := range long {
		splitJSON(f.value, f.key, depth+1, yield)
	}
}

// longField reports whether a field's value is a text of its own.
func longField(key, value string) bool {
	return len(value) > maxFieldBytes || strings.Contains(value, "\n") || replacedField(key) || strings.HasPrefix(key, "new")
}

// A record is the short fields of one JSON object, a few to a line.
type record []string

func (r *record) add(key, value string) {
	if key != "" {
		value = key + ": " + value
	}
	if last := len(*r) - 1; last >= 0 && len((*r)[last])+len(value) < maxLineBytes {
		(*r)[last] += ", " + value
	} else {
		*r = append(*r, value)
	}
}

// identifies reports whether a JSON field says which thing its object is.
func identifies(key string) bool {
	switch strings.ToLower(key) {
	case "id", "key", "number", "name", "title", "path", "state", "status":
		return true
	}
	return strings.HasSuffix(key, "_id") || strings.HasSuffix(key, "Id") || strings.HasSuffix(key, "_number")
}

// replacedField reports whether an argument holds text that its call replaces,
// as old_string and oldText do.
func replacedField(key string) bool { return strings.HasPrefix(key, "old") }
