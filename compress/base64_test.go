package compress_test

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"io"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{}).Read(data) // it never fails
	return data
}

func encoded(t testing.TB, encode func(io.Writer, image.Image) error) string {
	var b bytes.Buffer
	require.NoError(t, encode(&b, &image.Gray{Pix: noise(80 * 80), Stride: 80, Rect: image.Rect(0, 0, 80, 80)}))
	return base64.StdEncoding.EncodeToString(b.Bytes())
}

func screenshot(t testing.TB) string { return encoded(t, png.Encode) }

func TestAnImageBecomesAnImageAndANote(t *testing.T) {
	for mime, data := range map[string]string{
		"image/png":  screenshot(t),
		"image/jpeg": encoded(t, func(w io.Writer, m image.Image) error { return jpeg.Encode(w, m, nil) }),
		"image/gif":  encoded(t, func(w io.Writer, m image.Image) error { return gif.Encode(w, m, nil) }),
		"image/webp": base64.StdEncoding.EncodeToString(append([]byte("RIFF\x04\x04\x00\x00WEBP"), noise(1024)...)),
	} {
		wrap := func(lineBreak string) string {
			return strings.TrimSuffix(regexp.MustCompile(`.{76}`).ReplaceAllString(data, "${0}"+lineBreak), lineBreak)
		}
		note := "[" + mime + " taken out of the text]"
		for name, tt := range map[string]struct{ before, data, after string }{
			"alone":           {"", data, ""},
			"in prose":        {"Here: ", data, "\nDone"},
			"data URL":        {"![screen](", "data:" + mime + ";base64," + data, ")"},
			"in JSON":         {`{"shot":"`, data, `"}`},
			"escaped slashes": {`{"shot":"`, strings.ReplaceAll(data, "/", `\/`), `"}`},
			"after an escape": {`{"log":"saved\n`, data, `"}`},
			"wrapped":         {"", wrap("\n"), "\nDone"},
			"wrapped in JSON": {`{"shot":"`, wrap(`\r\n`), `"}`},
		} {
			got := checked(t, tt.before+tt.data+tt.after, compress.Options{})
			assert.Equal(t, tt.before+note+tt.after, got.Text, "%s %s", mime, name)
			assert.Equal(t, []chat.Media{{Type: mime, Data: data}}, got.Images, "%s %s", mime, name)
		}
	}
}

func TestOtherBase64BecomesOnlyANote(t *testing.T) {
	for name, text := range map[string]string{
		"a file":             base64.StdEncoding.EncodeToString(noise(6000)),
		"an image cut short": screenshot(t)[:4000],
		"a page's own icon":  `<img src="data:image/png;base64,` + screenshot(t) + `">`,
	} {
		got := checked(t, text, compress.Options{Hint: hint})
		assert.Empty(t, got.Images, name)
		assert.Regexp(t, `^(<img src=")?\[\d+ characters of base64 omitted; recall \\?"3fa9c1d2\\?"\](">)?$`, got.Text, name)
	}
}

func TestTwentyImagesLeaveValidJSONWithOneHint(t *testing.T) {
	pages := make([]string, 20)
	for i := range pages {
		pages[i] = screenshot(t)
	}
	got := checked(t, marshal(t, pages), compress.Options{Hint: hint, MaxTokens: 1000})
	assert.Len(t, got.Images, 20)
	assert.False(t, got.Cut)
	require.NoError(t, json.Unmarshal([]byte(got.Text), &pages))
	assert.Equal(t, "[image/png taken out of the text; "+hint+"]", pages[0])
}

func TestWhatOnlyLooksLikeBase64Stays(t *testing.T) {
	for name, text := range map[string]string{
		"a token":       "Bearer " + base64.StdEncoding.EncodeToString(noise(1500)),
		"hexadecimal":   strings.Repeat("0aF3", 5000),
		"a gene":        strings.Repeat("GATTACA", 5000),
		"a signature":   strings.Repeat(`if strings.HasPrefix(data, "iVBORw0KGgo") {`+"\n", 20),
		"a certificate": strings.Repeat(base64.StdEncoding.EncodeToString(noise(48))+"\n", 100),
	} {
		assert.Equal(t, text, compress.Compress(text, compress.Options{}).Text, name)
	}
}
