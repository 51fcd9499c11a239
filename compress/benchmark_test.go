package compress_test

import (
	"strings"
	"testing"

	"github.com/winnow/winnow/compress"
)

// grown is a fixture with the part from one marker to another repeated, to about a megabyte.
func grown(b *testing.B, name, from, to string) string {
	text := fixture(b, "screens", name)
	start, end := strings.Index(text, from), strings.LastIndex(text, to)
	return text[:start] + strings.Repeat(text[start:end], 1<<20/(end-start)) + text[end:]
}

func BenchmarkCompress(b *testing.B) {
	source := repeat(4000, "func step#(s *State) error {\n\tif s.items[#] == nil {\n\t\treturn errors.New(\"no item\")\n\t}\n\treturn nil\n}")
	budget := compress.Options{MaxTokens: 4000, Hint: hint}
	for _, bb := range []struct {
		name, text string
		opts       compress.Options
	}{
		{name: "screen/xml", text: grown(b, "uiautomator.xml", "<node", "</hierarchy>")},
		{name: "screen/json", text: marshal(b, elementsJSON(200))},
		{name: "screen/flat-json", text: grown(b, "androidcontrol.json", " {", " {\"text\"")},
		{name: "screen/aria", text: grown(b, "playwright.md", "- generic [ref=e1]", "```")},
		{name: "screen/axtree", text: grown(b, "browsergym.txt", "\t[a1]", "\t\t[a9]")},
		{name: "screen/devtools", text: grown(b, "devtools.txt", "  uid=1_1", "  uid=1_8")},
		{name: "screen/browser-use", text: grown(b, "browser-use.txt", "\t[3]", "</browser_state>")},
		{name: "screen/html", text: grown(b, "page.html", "<nav", "</body>"), opts: compress.Options{Screens: compress.ForceScreens}},
		{name: "unchanged/source", text: source},
		{name: "unchanged/json", text: marshal(b, tickets(500))},
		{name: "cut/source", text: source, opts: budget},
		{name: "cut/json", text: marshal(b, tickets(500)), opts: budget},
		{name: "cut/screen", text: article(3000), opts: budget},
	} {
		b.Run(bb.name, func(b *testing.B) {
			if got := compress.Compress(bb.text, bb.opts); (got.Screen != nil) != strings.Contains(bb.name, "screen") {
				b.Fatalf("read as %s", got.Format)
			}
			b.SetBytes(int64(len(bb.text)))
			b.ReportAllocs()
			for b.Loop() {
				compress.Compress(bb.text, bb.opts)
			}
		})
	}
}
