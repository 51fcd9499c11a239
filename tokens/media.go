package tokens

import (
	"bytes"
	"encoding/base64"
	"strings"
	"unicode/utf8"

	"github.com/winnow/winnow/chat"
)

// Providers price sound and video by the second and documents by the page.
// These estimates go by the size of the file, which costs nothing to find.
const (
	soundBytesPerToken = 500    // 32 tokens a second at 128 kbit/s
	videoBytesPerToken = 500    // 300 tokens a second at 1.2 Mbit/s
	pageTokens         = 2000   // a page's text and its picture
	pageBytes          = 50_000 // a page of a PDF that hides its page objects
	unseenFileTokens   = 2000   // a file that is only linked to, or of no known type
)

func media(c Counter, m chat.Media) int {
	if rest, ok := strings.CutPrefix(m.URL, "data:"); ok && m.Data == "" {
		header, content, _ := strings.Cut(rest, ",")
		if mime, _, _ := strings.Cut(header, ";"); mime != "" {
			m.Type = mime
		}
		if strings.HasSuffix(header, ";base64") {
			m.Data = content
		} else if !strings.HasPrefix(m.Type, "image") {
			return c.Count(content)
		}
	}
	if n, ok := file(m.Type, m.Data); ok {
		return n
	}
	if text, err := base64.StdEncoding.DecodeString(m.Data); err == nil && len(text) > 0 && utf8.Valid(text) {
		return c.Count(string(text))
	}
	return max(unseenFileTokens, decodedSize(m.Data)*pageTokens/pageBytes)
}

// file prices base64 data, if it or its MIME type shows an image, a sound, a
// video or a PDF.
func file(mime, data string) (n int, ok bool) {
	if width, height, ok := imageSize(data); ok {
		return imageTokens(width, height), true
	}
	family, _, _ := strings.Cut(strings.ToLower(mime), "/")
	switch {
	case family == "image":
		return maxImageTokens, true
	case data == "":
		return 0, false
	case family == "audio":
		return decodedSize(data)/soundBytesPerToken + 1, true
	case family == "video":
		return decodedSize(data)/videoBytesPerToken + 1, true
	case mime == "application/pdf" || strings.HasPrefix(data, "JVBERi"): // %PDF
		return pdfPages(data) * pageTokens, true
	}
	return 0, false
}

func pdfPages(data string) int {
	pdf, _ := base64.StdEncoding.DecodeString(data) // a damaged file is priced up to the damage
	pages := 0
	for _, name := range []string{"/Type/Page", "/Type /Page"} {
		pages += bytes.Count(pdf, []byte(name)) - bytes.Count(pdf, []byte(name+"s"))
	}
	if pages == 0 {
		return decodedSize(data)/pageBytes + 1
	}
	return pages
}

func decodedSize(data string) int { return base64.RawStdEncoding.DecodedLen(len(data)) }
