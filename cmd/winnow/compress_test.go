package main

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/tokens"
)

func compressed(t *testing.T, stdin string, args ...string) string {
	t.Helper()
	stdout, stderr, err := runWinnow(t, stdin, append([]string{"compress"}, args...)...)
	require.NoError(t, err)
	assert.Empty(t, stderr)
	return stdout
}

func TestCompressLeavesPlainTextAlone(t *testing.T) {
	const text = "première ligne\nsecond line"
	for name, saved := range map[string]string{
		"plain": text, "byte-order mark": "\uFEFF" + text, "CRLF": strings.ReplaceAll(text, "\n", "\r\n"), "UTF-16": inUTF16(t, text),
	} {
		assert.Equal(t, text, compressed(t, saved, "-"), name)
	}
	assert.Empty(t, compressed(t, ""))
}

func TestCompressFitsJSONToALimit(t *testing.T) {
	var items []string
	for i := range 200 {
		items = append(items, fmt.Sprintf(`{"id":%d,"body":%q}`, i, strings.Repeat("detail ", 30)))
	}
	out := compressed(t, "["+strings.Join(items, ",")+"]", "--max-tokens", "300")
	assert.True(t, json.Valid([]byte(out)), out)
	assert.LessOrEqual(t, tokens.O200k().Count(out), 300)
}

func TestCompressNamesWhatIsWrong(t *testing.T) {
	inFolderWith(t, nil)
	for args, want := range map[string]string{
		"gone.txt":          "gone.txt",
		"a b":               "name one file",
		"--max-tokens 0 -":  "--max-tokens is 0",
		"--screens maybe -": "auto, always or never",
	} {
		_, _, err := runWinnow(t, "", strings.Fields("compress "+args)...)
		assert.ErrorContains(t, err, want, args)
	}
}

func TestCompressOutlinesHTMLUnlessToldNotTo(t *testing.T) {
	page := "<!DOCTYPE html><html><head><style>" + strings.Repeat("p { margin: 0 } ", 50) + "</style></head>" +
		`<body><div><div><h1>Checkout</h1><button>Pay now</button></div></div></body></html>`

	outline := compressed(t, page, "-")
	assert.Contains(t, outline, "Pay now")
	assert.NotContains(t, outline, "margin")
	assert.Equal(t, page, compressed(t, page, "--screens", "never", "-"))
}
