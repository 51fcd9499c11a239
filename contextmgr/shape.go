package contextmgr

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/wire"
)

const (
	// entryShare is the most of the budget that one piece takes when first shown.
	// Higher shows more of one huge result, and leaves less beside it.
	entryShare = 0.4
	// minPieceTokens is enough for the start of a text and a marker with its handle.
	minPieceTokens = 40
)

// shape works out the form of message i under cut k. For the zero cut that is
// the entry form, which depends only on the message and the configuration.
func (c *call) shape(i int, k cut) *form {
	m := &c.messages[i]
	f := &form{cut: k}
	if anyPart(m.Parts, k.removes) {
		f.changed, f.reason = true, "reasoning or attachments removed"
	}
	if k.Unsign {
		f.changed, f.reason = true, "refused signatures removed"
	}
	media := k.Media // how many are still to go
	verbatim := c.verbatim(i)
	middleEnd, note := c.middle(i, k.Middle && !verbatim)
	for p := range pieces(m) {
		e, reason := c.shapePiece(i, p, k, verbatim, &media)
		if p.n > 0 && p.n < middleEnd && p.Kind == chat.KindText && c.mayCut(i, p, k) {
			e, reason = edit{replace: true, text: note}, "cut to fit"
			note = ""
		}
		if e.replace || e.guard {
			f.changed, f.reason = true, reason
		} else if e.screen == nil {
			continue
		}
		e.piece = p.n
		f.edits, f.screen = append(f.edits, e), f.screen || e.screen != nil
	}
	return f
}

// middle returns the number of the last piece of a message whose texts
// between the first and the last go, and the note that replaces them.
func (c *call) middle(i int, goes bool) (end int, note string) {
	if !goes {
		return 0, ""
	}
	var second piece
	for p := range pieces(&c.messages[i]) {
		if end = p.n; p.n == 1 {
			second = p
		}
	}
	return end, fmt.Sprintf("[%d parts omitted; the first is %s]", end-1, c.hint(i, second))
}

func (c *call) shapePiece(i int, p piece, k cut, verbatim bool, media *int) (e edit, reason string) {
	fixed := !c.mayCut(i, p, k)
	if p.Kind == chat.KindMedia {
		if fixed || *media == 0 {
			return e, ""
		}
		*media--
		return edit{text: c.mediaNote(i, p), replace: true}, "media replaced by a note"
	}
	var call chat.ToolCall
	if p.result != nil {
		call = c.callOf(i, p.result)
	}
	switch {
	case call.Name == recallName && strings.Contains(p.Text, recallPlaceholder):
		e, reason = c.shapeAnswer(i, call, k), "recall answered"
	case !fixed:
		e, reason = c.shapeText(i, p, call.Name, k, verbatim)
	}
	gone := min(*media, len(e.images))
	e.images, *media = e.images[gone:], *media-gone
	if tool, output := c.toolOf(i, p); output && c.m.cfg.Guard.covers(tool) && p.Signature == "" {
		e.guard, reason = true, cmp.Or(reason, "fenced as untrusted")
	}
	return e, reason
}

func (c *call) mayCut(i int, p piece, k cut) bool {
	return !p.sealed && !c.items[i].pinned && (!p.bound || k.Signed)
}

// toolOf reports whether p is a tool's output, and names the tool. A notice
// with a sender is a result that lost its call.
func (c *call) toolOf(i int, p piece) (tool string, output bool) {
	if p.result != nil {
		return c.callOf(i, p.result).Name, true
	}
	sender := c.messages[i].Sender
	return sender.Name, sender.Kind == chat.SenderNotice && sender.Name != ""
}

func (c *call) shapeAnswer(i int, call chat.ToolCall, k cut) edit {
	text, attached := c.answer(i, call.Arguments)
	var images []image
	for _, media := range attached {
		images = append(images, imageIn("", media))
	}
	if k.Tokens > 0 {
		text = compress.Compress(text, compress.Options{MaxTokens: k.Tokens, Counter: c.m.cfg.Counter, Screens: compress.NoScreens}).Text
	}
	return edit{text: text, replace: true, images: images}
}

func (c *call) shapeText(i int, p piece, tool string, k cut, verbatim bool) (e edit, reason string) {
	original, opts := p.content(), c.options(i, p, tool, k)
	role := c.messages[i].Role
	if role == chat.RoleAssistant && opts.MaxTokens == 0 && opts.MaxChars == 0 && opts.MaxFieldChars == 0 {
		return e, ""
	}
	result := c.compress(original, opts)
	if p.Kind == chat.KindCall && !json.Valid([]byte(result.Text)) {
		result.Text = `{"omitted":"` + opts.Hint + `"}`
	}
	if result.Screen != nil {
		e.text = strings.Clone(result.Text)
		e.screen = &compress.Screen{Title: strings.Clone(result.Screen.Title), URL: strings.Clone(result.Screen.URL)}
	}
	if result.Text == original || verbatim {
		return e, ""
	}
	e.text, e.replace = cmp.Or(e.text, strings.Clone(result.Text)), true
	if strings.TrimSpace(e.text) == "" {
		e.text = "[omitted; " + opts.Hint + "]"
	}
	if role != chat.RoleAssistant && !c.m.cfg.Screens.NoImages && (p.result == nil || !c.textResults()) {
		for _, media := range result.Images {
			e.images = append(e.images, imageIn(original, media))
		}
	}
	switch {
	case result.Cut:
		return e, "cut to fit"
	case result.Screen != nil:
		return e, "screen outlined"
	}
	return e, "base64 or padding removed"
}

// textResults reports whether the request's format has no place for an image in
// a tool result. One would need a user message that the caller never sent, and
// that many of the servers which speak the format reject.
func (c *call) textResults() bool { return c.req.Native.Format == string(wire.OpenAI) }

// verbatim reports whether message i is a user's whose text is at most an eighth
// of the budget, and so may be neither outlined nor cut.
func (c *call) verbatim(i int) bool {
	m, eighth := &c.messages[i], c.m.eighth()
	return m.Role == chat.RoleUser && (c.items[i].tokens <= eighth || c.m.cfg.Counter.Count(m.Text()) <= eighth)
}

func (c *call) options(i int, p piece, tool string, k cut) compress.Options {
	cfg, role := &c.m.cfg, c.messages[i].Role
	opts := compress.Options{
		Counter:  cfg.Counter,
		Hint:     c.hint(i, p),
		KeepEnds: role == chat.RoleUser,
		Limits:   cfg.Screens.Limits,
		Parsers:  cfg.Screens.Parsers,
	}
	if limit := min(cmp.Or(k.Tokens, c.m.entryLimit()), c.m.entryLimit()); c.items[i].tokens > limit {
		opts.MaxTokens = limit
	}
	if k.Chars {
		opts.MaxChars, opts.MaxFieldChars = cfg.Limits.TextChars, cfg.Limits.FieldChars
	}
	switch {
	case role == chat.RoleAssistant:
		opts.Screens = compress.NoScreens
	case p.result != nil && slices.Contains(cfg.Screens.Force, tool):
		opts.Screens = compress.ForceScreens
	case names(cfg.Screens.Never, tool):
		opts.Screens = compress.NoScreens
	case p.result != nil && names(cfg.Screens.Force, tool):
		opts.Screens = compress.ForceScreens
	}
	return opts
}

// compress falls back to plain cutting if a user's parser panics.
func (c *call) compress(text string, opts compress.Options) (result compress.Result) {
	if !c.m.events.Try(c.ctx, "compress", func() error {
		result = compress.Compress(text, opts)
		return nil
	}) {
		opts.Screens, opts.Parsers = compress.NoScreens, nil
		result = compress.Compress(text, opts)
	}
	return result
}

// hint tells the model how to get a piece back.
func (c *call) hint(i int, p piece) string {
	name := handle(c.items[i].fingerprint, p.n)
	if c.recall {
		return recallName + " " + name
	}
	return "handle " + name
}

func (c *call) mediaNote(i int, p piece) string {
	return "[" + cmp.Or(p.Media.Type, "media") + " omitted; " + c.hint(i, p) + "]"
}

// eighth is the size above which a user message may be shortened.
func (m *Manager) eighth() int { return m.cfg.budget(0) / 8 }

// entryLimit is the most that one piece may hold when it is first shown.
func (m *Manager) entryLimit() int {
	return max(int(entryShare*float64(m.cfg.budget(0))), minPieceTokens)
}
