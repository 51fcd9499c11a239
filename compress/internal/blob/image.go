package blob

import (
	"bytes"
	"encoding/base64"
	"encoding/binary"
	"strings"

	"github.com/winnow/winnow/chat"
)

// An imageFormat is one that model providers accept.
type imageFormat struct {
	mime   string
	starts []string               // how its base64 starts
	whole  func(data []byte) bool // a provider rejects the request for an image that was cut short
}

var imageFormats = []imageFormat{
	{"image/png", []string{"iVBORw0KGg"}, endsNear("IEND")},
	{"image/jpeg", []string{"/9j/", `\/9j\/`}, endsNear("\xff\xd9")},
	{"image/gif", []string{"R0lGOD"}, func(data []byte) bool { return bytes.HasSuffix(data, []byte("\x00;")) }},
	{"image/webp", []string{"UklGR"}, func(data []byte) bool {
		return len(data) > 12 && string(data[8:12]) == "WEBP" && int64(binary.LittleEndian.Uint32(data[4:])) <= int64(len(data)-8)
	}},
}

func endsNear(trailer string) func([]byte) bool {
	const padding = 64
	return func(data []byte) bool { return bytes.Contains(data[max(0, len(data)-padding):], []byte(trailer)) }
}

func findImages(text string) []Run {
	var runs []Run
	for _, format := range imageFormats {
		for _, signature := range format.starts {
			for from := 0; ; {
				i := strings.Index(text[from:], signature)
				if i < 0 {
					break
				}
				start := from + i
				if !startsRun(text, start) {
					from = max(lineEnd(text, start), start+1)
					continue
				}
				if from = wrappedEnd(text, start); from-start >= minImageBytes {
					runs = append(runs, format.read(text, start, from))
				}
			}
		}
	}
	return runs
}

func startsRun(text string, start int) bool {
	before := text[:start]
	return before == "" || strings.HasSuffix(before, `\n`) || !isBase64(before[start-1]) && before[start-1] != '\\'
}

// wrappedEnd is lineEnd for base64 that may be wrapped at one of the usual widths.
func wrappedEnd(text string, start int) int {
	end := lineEnd(text, start)
	for isFullLine(text[start:end]) {
		start = end + escapeAt(text[end:], "\n", "\r\n", `\n`, `\r\n`)
		next := lineEnd(text, start)
		if start == end || next == start || len(plain(text[start:next]))%4 != 0 || next < len(text) && !strings.ContainsRune("\r\n\"'\\", rune(text[next])) {
			break
		}
		end = next
	}
	return end
}

func isFullLine(line string) bool {
	const longest = 76 * len(`\u002B`)
	if len(line) > longest || strings.HasSuffix(line, "=") {
		return false
	}
	n := len(plain(line))
	return n == 60 || n == 64 || n == 76
}

var unescaper = strings.NewReplacer(`\/`, "/", `\u002B`, "+", `\u002b`, "+", `\u003d`, "=", `\u003D`, "=", `\n`, "", `\r`, "", "\n", "", "\r", "")

// plain returns base64 without line breaks or JSON's escapes.
func plain(run string) string {
	if !strings.Contains(run, `\`) && !strings.Contains(run, "\n") {
		return run
	}
	return unescaper.Replace(run)
}

func (f imageFormat) read(text string, start, end int) Run {
	run := Run{start: withScheme(text, start), end: end}
	if isResource(text[:run.start]) {
		return run
	}
	encoded := plain(text[start:end])
	encoded += "==="[:-len(encoded)&3]
	if data, err := base64.StdEncoding.DecodeString(encoded); err == nil && f.whole(data) {
		run.image = &chat.Media{Type: f.mime, Data: encoded}
	}
	return run
}

// isResource reports whether an image that follows before is one of a page's or
// a style sheet's own pictures, of which there may be hundreds.
func isResource(before string) bool {
	before = strings.TrimRight(before, `"'\`)
	return strings.HasSuffix(before, "url=") || strings.HasSuffix(before, "src=") || strings.HasSuffix(before, "url(")
}
