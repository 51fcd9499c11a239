package contextmgr

import (
	"slices"

	"github.com/winnow/winnow/chat"
)

// render applies f to message i.
func (c *call) render(i int, f *form) chat.Message {
	m := c.messages[i]
	if !f.changed {
		return m
	}
	m.Parts = slices.Clone(m.Parts)
	for p := range pieces(&c.messages[i]) {
		if e, ok := f.edit(p.n); ok && (e.replace || e.guard) {
			c.apply(&m, p, e)
		}
	}
	if f.cut.Unsign {
		m.Parts = unsign(m.Parts)
	}
	m.Parts = remove(m.Parts, f.cut)
	return m
}

// apply changes m, whose Parts are its own, at the place of p.
func (c *call) apply(m *chat.Message, p piece, e edit) {
	list, at := &m.Parts, p.index
	if p.result != nil {
		holder := &m.Parts[p.index]
		if holder.Result == p.result {
			result := *p.result
			result.Content, holder.Result = slices.Clone(result.Content), &result
		}
		list, at = &holder.Result.Content, p.inner
	}
	text := p.content()
	if e.replace {
		text = e.text
	}
	if e.guard {
		text = c.m.cfg.Guard.wrap(text)
	}
	switch part := &(*list)[at]; p.Kind {
	case chat.KindCall:
		call := *p.Call
		call.Arguments, part.Call = text, &call
	case chat.KindMedia:
		*part = chat.Part{Kind: chat.KindText, Text: text, Cache: p.Cache}
	default:
		part.Text = text
	}
	for _, image := range e.images {
		if image.to > 0 {
			image.Data = p.Text[image.from:image.to]
		}
		*list = append(*list, chat.Part{Kind: chat.KindMedia, Media: &image.Media})
	}
}

// remove drops from parts, which it may overwrite, those that k removes or has emptied.
func remove(parts []chat.Part, k cut) []chat.Part {
	gone := func(p chat.Part) bool {
		return p.Kind != chat.KindResult && k.removes(p) || k.Middle && p.Kind == chat.KindText && p.Text == "" && p.Signature == ""
	}
	for i, p := range parts {
		if p.Kind == chat.KindResult && slices.ContainsFunc(p.Result.Content, gone) {
			result := *p.Result
			result.Content = remove(slices.Clone(result.Content), k)
			parts[i].Result = &result
		}
	}
	if parts = slices.DeleteFunc(parts, gone); len(parts) == 0 {
		return []chat.Part{chat.Text("[omitted]")}
	}
	return parts
}
