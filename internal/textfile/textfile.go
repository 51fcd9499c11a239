// Package textfile reads files as people save them: with a byte-order mark, in
// UTF-16, with any line ending, and with the last line cut off.
package textfile

import (
	"bytes"
	"fmt"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

// A File is the text of a user's file, in UTF-8, with "\n" between its lines.
type File struct {
	// Name is how errors and warnings refer to the file.
	Name string
	Text []byte
	// Warnings say what was wrong, and was read past. Each names its file and line.
	Warnings []string
}

// An Error is a fault at one place in a file.
type Error struct {
	Name string
	// Line and Column count from 1, and Column counts characters. Either is 0 if it does not apply.
	Line, Column int
	Err          error
}

func (e *Error) Error() string {
	switch {
	case e.Line == 0:
		return fmt.Sprintf("%s: %v", e.Name, e.Err)
	case e.Column == 0:
		return fmt.Sprintf("%s:%d: %v", e.Name, e.Line, e.Err)
	}
	return fmt.Sprintf("%s:%d:%d: %v", e.Name, e.Line, e.Column, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

var byteOrderMark = []byte("\uFEFF")

// Decode returns the text in data, the content of the named file. Its error is an [*Error].
func Decode(name string, data []byte) (*File, error) {
	if err := notAnArchive(name, data); err != nil {
		return nil, err
	}
	f := &File{Name: name}
	if enc := wideEncoding(data); enc != nil {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return nil, &Error{Name: name, Err: err}
		}
	}
	for bytes.HasPrefix(data, byteOrderMark) {
		data = data[len(byteOrderMark):]
	}
	if f.Text = data; bytes.IndexByte(data, '\r') >= 0 {
		f.Text = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		if bytes.IndexByte(f.Text, '\n') < 0 { // or else a lone "\r" is a progress bar's
			f.Text = bytes.ReplaceAll(f.Text, []byte("\r"), []byte("\n"))
		}
	}
	if err := f.mend(); err != nil {
		return nil, err
	}
	return f, nil
}

// ErrorAt returns err as a fault at an offset into f.Text.
func (f *File) ErrorAt(offset int, err error) *Error {
	before := f.Text[:min(max(offset, 0), len(f.Text))]
	line := before[bytes.LastIndexByte(before, '\n')+1:]
	return &Error{Name: f.Name, Line: bytes.Count(before, []byte("\n")) + 1, Column: utf8.RuneCount(line) + 1, Err: err}
}

// sniffLength is how many bytes are looked at to tell the encoding.
const sniffLength = 4096

// wideEncoding returns the encoding of data if that is UTF-16 or UTF-32. With no
// byte-order mark, ASCII characters give it away by their zero bytes.
func wideEncoding(data []byte) encoding.Encoding {
	var zeros [2]int
	head := data[:min(len(data), sniffLength)]
	for i, c := range head {
		if c == 0 {
			zeros[i%2]++
		}
	}
	// A stray zero in a log is too few, and a binary file has them on both sides.
	mostly := func(side int) bool { return zeros[side] > max(len(head)/32, 1) && zeros[side] > 4*zeros[1-side] }
	switch starts := func(mark string) bool { return bytes.HasPrefix(data, []byte(mark)) }; {
	case starts("\xff\xfe\x00\x00"):
		return utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)
	case starts("\x00\x00\xfe\xff"):
		return utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)
	case starts("\xff\xfe"), !starts("\xfe\xff") && mostly(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case starts("\xfe\xff"), mostly(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	}
	return nil
}
