package compress

import (
	"strings"

	"github.com/winnow/winnow/compress/internal/fit"
	"github.com/winnow/winnow/compress/internal/jsontree"
	"github.com/winnow/winnow/compress/internal/screen"
	"github.com/winnow/winnow/compress/internal/texttree"
)

// findScreen looks for a dump in text, whose JSON, if it has any, is doc.
func findScreen(text string, doc *jsontree.Document, opts Options) (screen.Dump, bool) {
	if opts.Screens == NoScreens || len(text) > screen.MaxBytes {
		return screen.Dump{}, false
	}
	for _, p := range opts.Parsers {
		if dump, ok := p.read(text); ok {
			return dump, true
		}
	}
	force := opts.Screens == ForceScreens
	if doc != nil {
		return screen.Dump{}, false
	}
	return texttree.Parse(text, force)
}

// outline renders a dump that was found in text. It reports false if no outline
// is smaller than text.
func outline(text string, dump screen.Dump, opts Options, budget fit.Budget) (Result, bool) {
	style := fit.Prose
	if opts.KeepEnds {
		style = fit.Message
		keepEnds(text, &dump)
	}
	unbounded := budget
	unbounded.Bytes = 0 // an outline that is too long is given up, not cut
	out, cut, ok := screen.Render(dump, screen.Limits(opts.Limits), style, unbounded)
	if !ok {
		// Not even the header fits. The marker takes over the hint.
		out = fit.Text(strings.Replace(out, "; "+opts.Hint+"]", "]", 1), style, budget)
	}
	return Result{Text: out, Format: dump.Format, Cut: cut}, len(out) < len(text)
}

// keepEnds adds to a dump's surroundings those of text's first and last lines that
// are part of the dump.
func keepEnds(text string, dump *screen.Dump) {
	first, last := fit.Ends(text)
	if !strings.Contains(dump.Before, first) {
		dump.Before = first + "\n" + dump.Before
	}
	var missing strings.Builder
	for _, line := range last {
		if !strings.Contains(dump.After, line) && line != first {
			missing.WriteString("\n" + line)
		}
	}
	dump.After = missing.String() + dump.After
}
