package wire

import (
	"cmp"
	"strings"

	"github.com/winnow/winnow/chat"
)

const (
	anyImage = "image/*"
	pdf      = "application/pdf"
)

// mediaAt returns the media behind url, which may be a data URL. Any other has the type kind.
func mediaAt(url, kind string) *chat.Media {
	if rest, ok := strings.CutPrefix(url, "data:"); ok {
		if mime, data, ok := strings.Cut(rest, ";base64,"); ok && data != "" && mime != "" && mime != anyImage {
			return &chat.Media{Type: mime, Data: data}
		}
	}
	return &chat.Media{Type: kind, URL: url}
}

func urlOf(m *chat.Media) string {
	if m.Data == "" {
		return m.URL
	}
	return "data:" + typeOf(m) + ";base64," + m.Data
}

// magic holds the first characters, in base64, of the files that providers read.
var magic = map[string]string{
	"iVBOR": "image/png", "/9j/": "image/jpeg", "R0lGOD": "image/gif", "UklGR": "image/webp", "JVBER": pdf,
}

// typeOf returns the type of m, from its content if none is given.
func typeOf(m *chat.Media) string {
	if m.Type != "" && m.Type != anyImage {
		return m.Type
	}
	for start, mime := range magic {
		if strings.HasPrefix(m.Data, start) {
			return mime
		}
	}
	if m.Data != "" {
		return "image/png"
	}
	return cmp.Or(m.Type, anyImage)
}

func isImage(m *chat.Media) bool { return strings.HasPrefix(typeOf(m), "image/") }
