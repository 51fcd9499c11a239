// Package jsontree parses JSON into a tree that keeps the order of keys and the
// spelling of every value, so that what is not changed is written back as it came.
// The tree shares its strings with the input.
package jsontree

import (
	"strings"

	"github.com/tidwall/gjson"
)

// MaxDepth is the deepest nesting that is parsed. Each level of a screen takes two.
const MaxDepth = 2048

// A Value is a JSON value. The zero Value stands for one that is absent.
type Value struct {
	RawKey string  // the quoted key, if the value is a member of an object
	Raw    string  // the value as written
	Items  []Value // the members of an object, or the items of an array
}

// IsObject reports whether v is an object.
func (v *Value) IsObject() bool { return v.Raw != "" && v.Raw[0] == '{' }

// IsArray reports whether v is an array.
func (v *Value) IsArray() bool { return v.Raw != "" && v.Raw[0] == '[' }

// IsString reports whether v is a string.
func (v *Value) IsString() bool { return v.Raw != "" && v.Raw[0] == '"' }

// IsNested reports whether v is an object or an array.
func (v *Value) IsNested() bool { return v.IsObject() || v.IsArray() }

// Key returns the key under which v stands in its object.
func (v *Value) Key() string { return unquote(v.RawKey) }

// Text returns a string's content, or a number or a boolean as written.
// Anything else gives "".
func (v *Value) Text() string {
	switch {
	case v.IsString():
		return unquote(v.Raw)
	case v.IsNested() || v.Raw == "null":
		return ""
	}
	return v.Raw
}

// Get returns the member with the given key, or the zero Value.
func (v *Value) Get(key string) *Value {
	for i := range v.Items {
		if k := v.Items[i].RawKey; len(k) == len(key)+2 && k[1:len(k)-1] == key {
			return &v.Items[i]
		}
	}
	return &Value{}
}

func unquote(raw string) string {
	switch {
	case raw == "":
		return ""
	case strings.IndexByte(raw, '\\') < 0:
		return raw[1 : len(raw)-1]
	}
	return gjson.Parse(raw).Str
}

// Parse reads the value with which text starts, and which ends at len(v.Raw).
// It reports false if the value is malformed or nested beyond [MaxDepth].
func Parse(text string) (v Value, ok bool) {
	p := parser{text: text}
	v, ok = p.value(0)
	return v, ok && gjson.Valid(v.Raw)
}

// A parser finds the structure. It leaves the checking of scalars to gjson.
type parser struct {
	text  string
	at    int
	stack []Value // the items of every container that is still open
}

func (p *parser) value(depth int) (v Value, ok bool) {
	start := p.at
	switch p.peek() {
	case '{':
		v.Items, ok = p.items('}', depth)
	case '[':
		v.Items, ok = p.items(']', depth)
	case '"':
		ok = p.skipString()
	default:
		for c := p.peek(); c > ' ' && c != ',' && c != '}' && c != ']'; c = p.peek() {
			p.at++
		}
		ok = p.at > start
	}
	v.Raw = p.text[start:p.at]
	return v, ok
}

func (p *parser) items(closer byte, depth int) ([]Value, bool) {
	p.at++
	if p.accept(closer) {
		return nil, true
	}
	base := len(p.stack)
	for depth < MaxDepth {
		item, ok := p.item(closer == '}', depth+1)
		if !ok {
			break
		}
		p.stack = append(p.stack, item)
		if p.accept(closer) {
			items := append([]Value(nil), p.stack[base:]...)
			p.stack = p.stack[:base]
			return items, true
		}
		if !p.accept(',') {
			break
		}
	}
	return nil, false
}

func (p *parser) item(keyed bool, depth int) (Value, bool) {
	p.skipSpace()
	var key string
	if keyed {
		start := p.at
		if p.peek() != '"' || !p.skipString() {
			return Value{}, false
		}
		key = p.text[start:p.at]
		if !p.accept(':') {
			return Value{}, false
		}
		p.skipSpace()
	}
	v, ok := p.value(depth)
	v.RawKey = key
	return v, ok
}

func (p *parser) skipString() bool {
	for i := p.at + 1; i < len(p.text); i++ {
		switch p.text[i] {
		case '\\':
			i++
		case '"':
			p.at = i + 1
			return true
		}
	}
	return false
}

func (p *parser) skipSpace() {
	i := p.at
	for i < len(p.text) && p.text[i] <= ' ' {
		i++
	}
	p.at = i
}

func (p *parser) accept(c byte) bool {
	p.skipSpace()
	if p.peek() != c {
		return false
	}
	p.at++
	return true
}

func (p *parser) peek() byte {
	if p.at == len(p.text) {
		return 0
	}
	return p.text[p.at]
}
