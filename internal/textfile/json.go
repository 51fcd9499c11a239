package textfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// A Value is one JSON value of a file.
type Value struct {
	JSON json.RawMessage
	// Line is where the value starts, counting from 1, and Offset its place in the file's Text.
	Line, Offset int
}

// Values returns the JSON values that follow each other in f: one for a JSON
// file, and one a line for JSON Lines. If the file ends in the middle of a value
// that is not the first, that one is left out and f gains a warning. An empty
// file has no values. The error is an [*Error].
func (f *File) Values() ([]Value, error) {
	var values []Value
	for at, line := 0, 1; ; {
		start := len(f.Text) - len(skipBetween(f.Text[at:]))
		if start == len(f.Text) {
			return values, nil
		}
		line += bytes.Count(f.Text[at:start], []byte("\n"))
		rest := bytes.TrimRight(f.Text[start:], between)
		raw, err := firstValue(rest)
		switch syntax, isSyntax := errors.AsType[*json.SyntaxError](err); {
		case err == nil:
		case len(values) > 0 && cutOff(rest):
			f.warn(start, "the last line is cut off, and was left out")
			return values, nil
		case isSyntax:
			return nil, f.syntaxError(start, start+int(syntax.Offset)-1, err, len(values) > 0)
		default:
			return nil, f.syntaxError(start, start+len(rest), errors.New("the file ends in the middle of a value"), len(values) > 0)
		}
		values = append(values, Value{raw, line, start})
		at, line = start+len(raw), line+bytes.Count(raw, []byte("\n"))
	}
}

// between is what may stand between values. Joining files leaves byte-order
// marks there, a crash zeros, and DOS its end-of-file mark.
const between = " \t\r\n\uFEFF\x00\x1a"

// skipBetween returns text from its next value on. It also skips comment lines,
// and the fences around text that was copied out of Markdown.
func skipBetween(text []byte) []byte {
	for {
		text = bytes.TrimLeft(text, between)
		if !bytes.HasPrefix(text, []byte("```")) && !bytes.HasPrefix(text, []byte("//")) && !bytes.HasPrefix(text, []byte("# ")) {
			return text
		}
		_, text, _ = bytes.Cut(text, []byte("\n"))
	}
}

func firstValue(text []byte) (json.RawMessage, error) {
	if line, _, _ := bytes.Cut(text, []byte("\n")); json.Valid(line) {
		return bytes.TrimRight(line, between), nil
	}
	var raw json.RawMessage
	err := json.NewDecoder(bytes.NewReader(text)).Decode(&raw)
	return raw, err
}

// cutOff reports whether text is one line that starts a value and does not finish it.
func cutOff(text []byte) bool {
	_, err := firstValue(bytes.TrimSuffix(text, []byte("\uFFFD")))
	return errors.Is(err, io.ErrUnexpectedEOF) && bytes.IndexByte(text, '\n') < 0
}

// syntaxError reports the fault at offset, in the value that begins at start. In
// JSON Lines, an unfinished line is noticed only on a later one, but is the cause.
func (f *File) syntaxError(start, offset int, err error, lines bool) error {
	if line, _, more := bytes.Cut(f.Text[start:], []byte("\n")); lines && more && len(line) > 1 && offset >= start+len(line) {
		offset, err = start+len(line), errors.New("the line ends in the middle of a value")
	}
	return f.ErrorAt(offset, fmt.Errorf("invalid JSON: %w", cmp.Or(usualSlip(f.Text[:offset], f.Text[offset:]), err)))
}

// usualSlip names the fault between before and after, if it is one that people often make.
func usualSlip(before, after []byte) error {
	switch starts := func(s string) bool { return bytes.HasPrefix(after, []byte(s)) }; {
	case (starts("}") || starts("]")) && bytes.HasSuffix(bytes.TrimSpace(before), []byte(",")):
		return errors.New("a comma before the closing bracket: remove it")
	case starts("NaN"), starts("Infinity"):
		return errors.New("NaN and Infinity are not JSON numbers: write null")
	case starts("'"), starts("None"), starts("True"), starts("False"):
		return errors.New("this is how Python prints a value: save it with json.dump")
	}
	return nil
}
