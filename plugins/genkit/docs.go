package winnowgenkit

import (
	"fmt"
	"slices"

	"github.com/firebase/genkit/go/ai"

	"github.com/winnow/winnow/chat"
)

// docs follows the documents of a request. Below the middleware, Genkit copies
// them into a context part of the last user message, in place, so from the
// second tool turn on the request holds them twice. Hooks see them once, as
// [chat.Request.Documents]. Context parts of earlier turns are injected parts.
type docs struct {
	index  int         // of the last user message, or -1 without documents
	holder *ai.Message // that message
	sent   *ai.Message // what stands for it in the view, or nil
}

func findDocs(req *ai.ModelRequest) docs {
	if i := lastUser(req.Messages); len(req.Docs) > 0 && i >= 0 {
		return docs{index: i, holder: req.Messages[i]}
	}
	return docs{index: -1}
}

func lastUser(messages []*ai.Message) int {
	for i, m := range slices.Backward(messages) {
		if m.Role == ai.RoleUser {
			return i
		}
	}
	return -1
}

func isContext(p *ai.Part) bool { return p.Metadata[purposeKey] == "context" }

// isFilled tells a context part from the placeholder that a prompt leaves for one.
func isFilled(p *ai.Part) bool { return isContext(p) && p.Metadata["pending"] == nil }

func (d docs) belongTo(m chat.Message) bool { return d.holder != nil && m.Source == d.index+1 }

// hide returns messages without the current documents' context part.
func (d docs) hide(messages []*ai.Message) []*ai.Message {
	if d.holder == nil {
		return messages
	}
	messages = slices.Clone(messages)
	messages[d.index] = d.hideIn(d.index, messages[d.index])
	return messages
}

func (d docs) hideIn(i int, m *ai.Message) *ai.Message {
	at := slices.IndexFunc(m.Content, isContext)
	if i != d.index || at < 0 {
		return m
	}
	return withContent(m, slices.Delete(slices.Clone(m.Content), at, at+1))
}

// restore puts source's context part into content, the rebuilt form of message
// i. Genkit appends it after whatever a hook added, and there it stays on later
// turns, so that the prompt's prefix does not change.
func (d docs) restore(i int, source *ai.Message, content []*ai.Part) []*ai.Part {
	at := slices.IndexFunc(source.Content, isContext)
	if at < 0 {
		return content
	}
	part := source.Content[at]
	if j := slices.Index(content, part); j >= 0 {
		content = slices.Delete(content, j, j+1)
	} else if i != d.index {
		return content // a hook removed it
	}
	if at == len(source.Content)-1 {
		at = len(content)
	}
	return slices.Insert(content, min(at, len(content)), part)
}

// wouldRepeat reports whether Genkit would attach the documents a second time,
// to a user message that a hook put after the one which has them.
func (d docs) wouldRepeat(view []*ai.Message) bool {
	last := lastUser(view)
	return d.sent != nil && last >= 0 && view[last] != d.sent && slices.ContainsFunc(d.sent.Content, isFilled)
}

// adopt gives the history the context part that Genkit attached to a rebuilt
// message, as it would have it without a hook.
func (d docs) adopt() {
	if d.sent == nil || slices.ContainsFunc(d.holder.Content, isFilled) {
		return
	}
	at := slices.IndexFunc(d.sent.Content, isFilled)
	if at < 0 {
		return
	}
	content := slices.Clone(d.holder.Content)
	if placeholder := slices.IndexFunc(content, isContext); placeholder >= 0 {
		content[placeholder] = d.sent.Content[at]
	} else {
		content = append(content, d.sent.Content[at])
	}
	d.holder.Content = content
}

func (r reader) documents(documents []*ai.Document) ([]chat.Part, error) {
	var all []chat.Part
	for i, doc := range documents {
		if doc == nil {
			return nil, fmt.Errorf("document %d is nil", i)
		}
		parts, err := r.attachments(doc.Content)
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", i, err)
		}
		all = append(all, parts...)
	}
	return all, nil
}
