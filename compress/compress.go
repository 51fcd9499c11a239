package compress

import (
	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress/internal/blob"
	"github.com/winnow/winnow/compress/internal/fit"
	"github.com/winnow/winnow/compress/internal/jsontree"
	"github.com/winnow/winnow/tokens"
)

// A Result is a payload in its compact form.
type Result struct {
	Text string
	// Format is how the payload was read: "text", "log", "json", or the name of a
	// screen format. A log is told from other text only when it has to be cut.
	Format string
	// Cut reports that something was left out to meet a limit. Outlining a screen
	// and taking out base64 do not count.
	Cut bool
	// Screen is not nil if the payload holds a screen dump.
	Screen *Screen
	// Images were base64 in the payload. Each left a short note in Text.
	Images []chat.Media
}

// A Screen says which screen a dump shows. Either field may be empty.
type Screen struct {
	Title, URL string
}

// Compress returns the compact form of text. The result is within every limit of
// opts, and never has more bytes than text. If nothing needs to change, its Text
// is text itself.
//
// Compress is safe for concurrent use, and always gives the same result for the
// same arguments.
func Compress(text string, opts Options) Result {
	if opts.MaxTokens > 0 && opts.Counter == nil {
		opts.Counter = tokens.O200k()
	}
	budget := fit.Budget{Tokens: opts.MaxTokens, Bytes: len(text), Counter: opts.Counter, Hint: opts.Hint}
	runs := blob.Find(text)
	if len(runs) == 0 {
		return shrink(text, opts, budget)
	}
	bare := blob.Replace(text, runs, "")
	result := shrink(bare, opts, budget)
	if result.Text == bare && opts.Hint != "" {
		// No marker took the hint, so a note has to.
		hinted := blob.Replace(text, runs, opts.Hint)
		if shrink(hinted, opts, budget).Text == hinted {
			result.Text = hinted
		}
	}
	result.Images = blob.Images(runs)
	return result
}

func shrink(text string, opts Options, budget fit.Budget) Result {
	doc := jsontree.Find(text)
	dump, isScreen := findScreen(text, doc, opts, 0)
	if !isScreen {
		return shrinkData(text, doc, opts, budget)
	}
	dump.Identify()
	result, ok := outline(text, dump, opts, budget)
	if !ok {
		result = shrinkData(text, doc, opts, budget)
	}
	result.Screen = &Screen{Title: dump.Title, URL: dump.URL}
	return result
}

// shrinkData fits what is not outlined. If text is not JSON, doc is nil.
func shrinkData(text string, doc *jsontree.Document, opts Options, budget fit.Budget) Result {
	if doc != nil && !opts.KeepEnds {
		if result, ok := shrinkJSON(text, *doc, opts.MaxFieldChars, budget); ok {
			return result
		}
	}
	budget.Chars = opts.MaxChars
	return shrinkText(text, opts.KeepEnds, budget)
}

// shrinkJSON reports false if the budget is too small for any JSON.
func shrinkJSON(text string, doc jsontree.Document, fieldChars int, budget fit.Budget) (Result, bool) {
	if budget.Holds(text) && (fieldChars <= 0 || !fit.HasLongField(&doc.Root, fieldChars)) {
		return Result{Text: text, Format: "json"}, true
	}
	text, cut := fit.JSON(doc, fieldChars, budget)
	return Result{Text: text, Format: "json", Cut: cut}, budget.Holds(text)
}

func shrinkText(text string, keepEnds bool, budget fit.Budget) Result {
	if budget.Holds(text) {
		return Result{Text: text, Format: "text"}
	}
	style, format := fit.Message, "text"
	if !keepEnds {
		style = fit.StyleOf(text)
	}
	if style == fit.Log {
		format = "log"
	}
	return Result{Text: fit.Text(text, style, budget), Format: format, Cut: true}
}
