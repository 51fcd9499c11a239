package textfile

import (
	"bytes"
	"errors"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

// archives are the first bytes of files that people mistake for their content.
var archives = map[string]string{"\x1f\x8b": "gzip", "PK\x03\x04": "zip", "\x28\xb5\x2f\xfd": "zstd"}

func notAnArchive(name string, data []byte) error {
	for start, kind := range archives {
		if bytes.HasPrefix(data, []byte(start)) {
			return &Error{Name: name, Err: errors.New("this is a " + kind + " archive: unpack it first")}
		}
	}
	return nil
}

// mend makes f.Text valid UTF-8, or says that it is not text at all.
func (f *File) mend() error {
	if utf8.Valid(f.Text) {
		return nil
	}
	if bytes.IndexByte(f.Text[:min(len(f.Text), sniffLength)], 0) >= 0 {
		return &Error{Name: f.Name, Err: errors.New("this is a binary file, not text")}
	}
	first, wide := -1, false
	for i := 0; i < len(f.Text); {
		r, size := utf8.DecodeRune(f.Text[i:])
		if r == utf8.RuneError && size == 1 && first < 0 {
			first = i
		}
		wide = wide || size > 1
		i += size
	}
	// A file with no character of UTF-8's own was saved in a code page, unless it
	// was only cut off in the middle of its first.
	if wide || !utf8.FullRune(f.Text[first:]) {
		f.warn(first, "invalid UTF-8 was replaced with U+FFFD")
		f.Text = bytes.ToValidUTF8(f.Text, []byte("\uFFFD"))
		return nil
	}
	f.warn(first, "the file is not UTF-8, and was read as Windows-1252")
	f.Text, _ = charmap.Windows1252.NewDecoder().Bytes(f.Text) // every byte has a meaning
	return nil
}

func (f *File) warn(offset int, what string) {
	f.Warnings = append(f.Warnings, f.ErrorAt(offset, errors.New(what)).Error())
}
