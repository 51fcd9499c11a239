package textfile_test

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"

	"github.com/winnow/winnow/internal/textfile"
)

func TestEveryEncodingGivesTheSameText(t *testing.T) {
	for name, enc := range map[string]encoding.Encoding{
		"UTF-8": unicode.UTF8, "UTF-8 with a mark": unicode.UTF8BOM,
		"UTF-16LE": unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "UTF-16LE with a mark": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
		"UTF-16BE": unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "UTF-16BE with a mark": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
		"UTF-32LE with a mark": utf32.UTF32(utf32.LittleEndian, utf32.UseBOM), "UTF-32BE with a mark": utf32.UTF32(utf32.BigEndian, utf32.UseBOM),
	} {
		for _, newline := range []string{"\n", "\r\n", "\r"} {
			data, err := enc.NewEncoder().Bytes([]byte(`{"content":"café 一日 🙂"}` + newline + "{}"))
			require.NoError(t, err)
			f, err := textfile.Decode("f", data)
			require.NoError(t, err, name)
			assert.Equal(t, &textfile.File{Name: "f", Text: []byte("{\"content\":\"café 一日 🙂\"}\n{}")}, f, name)
		}
	}
}

func TestDecode(t *testing.T) {
	for name, tc := range map[string]struct{ data, text, warning, err string }{
		"a progress bar keeps its returns": {data: "1%\r9%\r\ndone", text: "1%\r9%\ndone"},
		"a stray zero is not UTF-16":       {data: "a log line\x00 and its end", text: "a log line\x00 and its end"},
		"a code page":                      {data: "a\ncaf\xe9 \x93x\x94", text: "a\ncafé “x”", warning: "f:2:4: the file is not UTF-8, and was read as Windows-1252"},
		"damaged UTF-8":                    {data: "é\xff!", text: "é\uFFFD!", warning: "f:1:2: invalid UTF-8 was replaced with U+FFFD"},
		"an archive":                       {data: "\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\x03", err: "f: this is a gzip archive: unpack it first"},
		"a picture":                        {data: "\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR", err: "f: this is a binary file, not text"},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := textfile.Decode("f", []byte(tc.data))
			if tc.err != "" {
				require.EqualError(t, err, tc.err)
				return
			}
			require.NoError(t, err)
			assert.Equal(t, tc.text, string(f.Text))
			assert.Equal(t, tc.warning, lastOf(f.Warnings))
		})
	}
}

func lastOf(warnings []string) string {
	if len(warnings) == 0 {
		return ""
	}
	return warnings[len(warnings)-1]
}

func TestValues(t *testing.T) {
	const cut = "f:2:1: the last line is cut off, and was left out"
	for name, tc := range map[string]struct {
		text         string
		lines        []int
		warning, err string
	}{
		"nothing":                      {text: " \n"},
		"blank lines":                  {text: "\n{}\n \n\n[]\n", lines: []int{2, 5}},
		"values over several lines":    {text: "{\n\"a\": 1\n}\n{\n}{}", lines: []int{1, 4, 5}},
		"joined files":                 {text: "{}\n\uFEFF{}\n\x00\x00", lines: []int{1, 2}},
		"a fence and a comment":        {text: "```json\n// mine\n{}\n```\n", lines: []int{3}},
		"a last line cut off":          {text: "{}\n{\"a\":\"b\n", lines: []int{1}, warning: cut},
		"cut in a character":           {text: "{}\n{\"a\":\"\xe6\x97", lines: []int{1}, warning: cut},
		"an only value cut off":        {text: "{\n \"é\": [1", err: "f:2:9: invalid JSON: the file ends in the middle of a value"},
		"a line cut off in the middle": {text: "{}\n{\"a\":\n{}\n{}", err: "f:2:6: invalid JSON: the line ends in the middle of a value"},
		"a bad last line":              {text: "{}\n{\"a\" 1}", err: "f:2:6: invalid JSON: invalid character '1' after object key"},
		"a trailing comma":             {text: "[1,\n]", err: "f:2:1: invalid JSON: a comma before the closing bracket: remove it"},
		"NaN":                          {text: "[NaN]", err: "f:1:2: invalid JSON: NaN and Infinity are not JSON numbers: write null"},
		"a printed Python value":       {text: "[{'role': 1}]", err: "f:1:3: invalid JSON: this is how Python prints a value: save it with json.dump"},
	} {
		t.Run(name, func(t *testing.T) {
			f, err := textfile.Decode("f", []byte(tc.text))
			require.NoError(t, err)
			values, err := f.Values()
			if tc.err != "" {
				require.EqualError(t, err, tc.err)
				return
			}
			require.NoError(t, err)
			var lines []int
			for _, v := range values {
				lines = append(lines, v.Line)
			}
			assert.Equal(t, tc.lines, lines)
			assert.Equal(t, tc.warning, lastOf(f.Warnings))
		})
	}
}

func FuzzValues(f *testing.F) {
	f.Add([]byte("\xef\xbb\xbf{\"a\":1}\r\n\r\n[\n2]\n{\"b"))
	f.Add([]byte("\xff\xfe{\x00}\x00"))
	f.Fuzz(func(t *testing.T, data []byte) {
		file, err := textfile.Decode("f", data)
		if err != nil {
			return
		}
		require.True(t, utf8.Valid(file.Text))
		values, _ := file.Values()
		for _, v := range values {
			require.True(t, json.Valid(v.JSON))
			require.Equal(t, string(v.JSON), string(file.Text[v.Offset:][:len(v.JSON)]))
		}
	})
}
