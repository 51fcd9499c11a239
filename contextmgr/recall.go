package contextmgr

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/compress"
	"github.com/winnow/winnow/contextmgr/internal/lookup"
	"github.com/winnow/winnow/middleware"
)

const (
	recallName = "recall"
	// recallPlaceholder is what the history holds for a recall. The view holds
	// the answer, computed from the messages before the call, so no original is
	// stored and no other conversation is in reach. Histories are saved with it,
	// so it never changes.
	recallPlaceholder = "[winnow: the recalled text is filled in when the model is next called]"
	// pageHeaderTokens is kept free on each page for its heading and the message around it.
	pageHeaderTokens = 48
)

// Tools returns the recall tool, with which the model reads what was cut or
// compacted. Offer it to the model beside your own tools.
func (m *Manager) Tools() []middleware.Tool {
	return []middleware.Tool{{
		Tool: chat.Tool{
			Name:        recallName,
			Description: "Read earlier content of this conversation that was cut or condensed.",
			Parameters: json.RawMessage(`{"type":"object","properties":{` +
				`"query":{"type":"string","description":"A handle (r and 12 digits), words to search for, or both"},` +
				`"page":{"type":"integer"}},"required":["query"]}`),
		},
		Run: func(context.Context, string) (string, error) { return recallPlaceholder, nil },
	}}
}

type recallQuery struct {
	handle, words string
	page          int
}

var pagePattern = regexp.MustCompile(`(?i)\bpage\W{0,3}(\d{1,9})\b`)

// parseRecall is lenient, since frameworks rename a bare string's field and
// text agents can only write "r123456789012 page 2".
func parseRecall(arguments string) recallQuery {
	args := gjson.Parse(arguments)
	var texts []string
	for key, value := range args.ForEach {
		if value.Type == gjson.String && key.Str != "page" {
			texts = append(texts, value.Str)
		}
	}
	text := strings.Join(texts, " ")
	q := recallQuery{handle: handlePattern.FindString(text), words: text, page: int(args.Get("page").Int())}
	if q.handle != "" {
		if m := pagePattern.FindStringSubmatch(text); m != nil {
			q.page, _ = strconv.Atoi(m[1]) // nine digits at most
			text = strings.Replace(text, m[0], "", 1)
		}
		q.words = strings.NewReplacer(q.handle, "", recallName, "", "handle", "", "query", "").Replace(text)
	}
	q.words, q.page = strings.Trim(q.words, " \t\n\"'`,.:;[]{}"), max(q.page, 1)
	return q
}

// answer computes what a recall whose result is in message i returns.
func (c *call) answer(i int, arguments string) (string, []chat.Media) {
	q := parseRecall(arguments)
	reader := lookup.Reader{Counter: c.m.cfg.Counter, PageTokens: c.m.pageTokens()}
	var texts []lookup.Text
	for j := range i {
		for p := range pieces(&c.messages[j]) {
			name := handle(c.items[j].fingerprint, p.n)
			switch {
			case q.handle != "" && name != q.handle, q.handle == "" && aboutRecall(p):
			case p.Kind != chat.KindMedia:
				texts = append(texts, lookup.Text{Handle: name, Content: p.content()})
			case q.handle != "":
				return name + " is attached.", []chat.Media{*p.Media}
			}
		}
	}
	switch {
	case q.handle == "" && q.words == "":
		return "Give a handle, or words to search for, as the query.", nil
	case q.handle != "" && len(texts) == 0:
		return fmt.Sprintf("Nothing in this conversation has the handle %s. Search by words instead.", q.handle), nil
	case q.words != "":
		return reader.Search(texts, q.words), nil
	}
	// A model can look at a screenshot, and cannot read its base64.
	if bare := compress.Compress(texts[0].Content, compress.Options{Screens: compress.NoScreens}); len(bare.Images) > 0 {
		if texts[0].Content = bare.Text; q.page == 1 && !c.m.cfg.Screens.NoImages {
			return reader.Page(texts[0], 1), bare.Images
		}
	}
	return reader.Page(texts[0], q.page), nil
}

func aboutRecall(p piece) bool {
	return p.Kind == chat.KindCall && p.Call.Name == recallName || strings.Contains(p.Text, recallPlaceholder)
}

// pageTokens keeps a recall's whole result within an eighth of the budget.
func (m *Manager) pageTokens() int {
	room := m.eighth() - pageHeaderTokens
	if m.cfg.Guard.on() {
		room -= m.cfg.Counter.Count(m.cfg.Guard.wrap(""))
	}
	return max(room, minPieceTokens)
}
