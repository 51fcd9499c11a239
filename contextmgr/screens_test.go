package contextmgr_test

import (
	"bytes"
	"encoding/base64"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/contextmgr"
)

// screenshot returns an image that differs for each n.
func screenshot(n int) chat.Part {
	picture := image.NewGray(image.Rect(0, 0, 640, 480))
	for i := range 4000 {
		picture.Pix[i] = byte(i * (i + n))
	}
	var file bytes.Buffer
	_ = png.Encode(&file, picture)
	return chat.Part{Kind: chat.KindMedia, Media: &chat.Media{Type: "image/png", Data: base64.StdEncoding.EncodeToString(file.Bytes())}}
}

func page(n, links int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "### Page state\n- Page URL: https://shop.example/p%d\n- Page Title: Aisle %d\n- Page Snapshot:\n```yaml\n", n, n)
	for i := range links {
		fmt.Fprintf(&b, "- generic [ref=e%d]:\n  - generic [ref=e%d]:\n    - link \"Product %d of aisle %d\" [ref=e%d] [cursor=pointer]\n", 3*i, 3*i+1, i, n, 3*i+2)
	}
	return b.String() + "```"
}

func TestHugeScreensDoNotPileUp(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 8000})
	for n := range 3 {
		a.use("navigate", page(n, 3000))
		assert.Contains(t, last(a.view()).Text(), fmt.Sprint("Product 1 of aisle ", n))
	}
}

func TestASupersededScreenShrinksToItsTitleAndWhatWasUsed(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 8000})
	a.use("navigate", page(0, 60))
	a.use("click", page(1, 60), "ref", "e125", "element", "Product 41 of aisle 0")
	var view *chat.Request
	for n := 2; view == nil || report(view).Compaction == ""; n++ {
		a.use("navigate", page(n, 60))
		view = a.view()
	}
	digest := digestOf(view)
	assert.Equal(t, "screen superseded by a later one", report(view).Decisions[3].Reason)
	assert.Contains(t, digest, "Aisle 0 https://shop.example/p0")
	assert.Regexp(t, `Product 41 of aisle 0.*e125|e125.*link.*Product 41 of aisle 0`, digest)
	assert.Less(t, strings.Count(digest, "of aisle 0"), 15)
	assert.Equal(t, 60, strings.Count(last(view).Text(), "Product "), "the newest screen is whole")
}

func TestScreensAreChosenByTool(t *testing.T) {
	html := "<html><body>" + strings.Repeat(`<div class="row wide"><div><a href="/a">Offer</a></div></div>`, 20) + "</body></html>"
	a := newAgent(t, contextmgr.Config{Window: 8000, Screens: contextmgr.Screens{Force: []string{"fetch"}, Never: []string{"cat"}}})
	for _, tc := range []struct {
		tool, output string
		outlined     bool
	}{{"fetch", html, true}, {"read_file", html, false}, {"navigate", page(0, 20), true}, {"cat", page(0, 20), false}} {
		a.use(tc.tool, tc.output)
		assert.Equal(t, tc.outlined, last(a.view()).Text() != tc.output, tc.tool)
	}
}

func TestOnlyALongUserMessageIsOutlined(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 8000})
	short := chat.User("What now?\n" + page(0, 5))
	a.say(chat.Assistant("Ready."), short)
	assert.Equal(t, short, last(a.view()))

	a.say(chat.Assistant("Next."), chat.User("Here is the page.\n"+page(1, 100)+"\nBuy the cheapest."))
	seen := last(a.view()).Text()
	assert.Less(t, strings.Count(seen, "generic"), 5)
	assert.True(t, strings.HasPrefix(seen, "Here is the page.\n") && strings.HasSuffix(seen, "Buy the cheapest."), seen)
}

func TestBase64NeverStaysInText(t *testing.T) {
	for _, noImages := range []bool{false, true} {
		a := newAgent(t, contextmgr.Config{Window: 8000, Screens: contextmgr.Screens{NoImages: noImages}})
		shot := screenshot(1)
		a.use("look", `{"status":"success","screenshot":{"mimeType":"image/png","data":"`+shot.Media.Data+`"}}`)
		view := a.view()
		assert.Less(t, len(last(view).Text()), 200)
		assert.Equal(t, noImages, count(view, chat.KindMedia) == 0)
	}
}

func TestBase64InAResultThatCanHoldNoImageBecomesANote(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 8000})
	a.use("look", `{"screenshot":"`+screenshot(1).Media.Data+`"}`)
	for format, images := range map[string]int{"openai": 0, "anthropic": 1} {
		req := a.request()
		req.Native = chat.Native{Format: format, JSON: []byte("{}")}
		view, err := a.BeforeModel(a.ctx, req)
		require.NoError(t, err)
		assert.Less(t, len(last(view).Text()), 200, format)
		assert.Equal(t, images, count(view, chat.KindMedia), format)
	}
}

func TestOlderScreenshotsGiveWayToANoteAndCanBeRecalled(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 16_000})
	var view *chat.Request
	for n := 0; view == nil || report(view).Compaction == ""; n++ {
		a.use("look", "done")
		result := a.history[len(a.history)-1].Parts[0].Result
		result.Content = append(result.Content, screenshot(n))
		view = a.view()
	}
	assert.Equal(t, 1, count(view, chat.KindMedia))

	note := view.Messages[len(view.Messages)-3].Text()
	require.Contains(t, note, "image/png omitted")
	a.recall(handles.FindString(note), 0)
	want := a.history[len(a.history)-5].Parts[0].Result.Content[1]
	assert.Equal(t, want, last(a.view()).Parts[0].Result.Content[1])
}

func TestALargeScreenshotIsShapedOnce(t *testing.T) {
	parsed := 0
	a := newAgent(t, contextmgr.Config{Window: 32_000, Screens: contextmgr.Screens{Parsers: []compress.Parser{{
		Parse: func(string) (compress.Dump, bool) { parsed++; return compress.Dump{}, false },
	}}}})
	a.use("shot", screenshotResult(1300)) // 2.2 MB
	a.view()
	once := parsed
	require.NotZero(t, once)
	a.view()
	assert.Equal(t, once, parsed)
}

func TestAnEmbeddedScreenshotIsRecalledAsAnImage(t *testing.T) {
	a := newAgent(t, contextmgr.Config{Window: 8000})
	a.use("shot", screenshotResult(100))
	answer := a.recall(handles.FindString(last(a.view()).Text()), 1)
	assert.False(t, strings.Contains(answer, "iVBORw0KGgo"), "pages of base64")
}

// screenshotResult returns a tool's output with a noisy picture of the given side in it.
func screenshotResult(side int) string {
	picture := image.NewGray(image.Rect(0, 0, side, side))
	_, _ = rand.NewChaCha8([32]byte{}).Read(picture.Pix)
	var b bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&b, picture)
	return `{"status":"success","screenshot":{"inlineData":{"mimeType":"image/png","data":"` + base64.StdEncoding.EncodeToString(b.Bytes()) + `"}}}`
}
