package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/internal/rawjson"
)

func (openAI) assemble(events []gjson.Result) (string, bool) {
	message := growing{fields: rawjson.Of("role", `"assistant"`)}
	var calls []*streamedCall
	var legacyCall growing
	finish, usage, ended := "", "null", false
	for _, event := range events {
		ended = ended || event.Raw == done
		if u := event.Get("usage"); u.IsObject() {
			usage = u.Raw
		}
		for _, choice := range rawjson.Items(event.Get("choices")) {
			if choice.Get("index").Int() != 0 {
				continue
			}
			delta := choice.Get("delta")
			for _, key := range append([]string{"content", "refusal"}, reasoningKeys...) {
				message.add(key, delta.Get(key).Str)
			}
			for _, piece := range rawjson.Items(delta.Get("tool_calls")) {
				calls = addCallPiece(calls, piece)
			}
			legacyCall.add("name", delta.Get("function_call.name").Str)
			legacyCall.add("arguments", delta.Get("function_call.arguments").Str)
			finish = cmp.Or(choice.Get("finish_reason").Str, finish)
		}
	}
	m := message.object()
	setList(&m, "tool_calls", each(calls, func(c *streamedCall) string {
		c.fields.Set("function", c.function.object().String())
		return c.fields.String()
	}))
	if f := legacyCall.object(); len(f) > 0 {
		m.Set("function_call", f.String())
	}
	choice := rawjson.Of("message", m.String(), "finish_reason", rawjson.Quote(finish))
	return rawjson.Of("choices", "["+choice.String()+"]", "usage", usage).String(), ended || finish != ""
}

type streamedCall struct {
	index    int64
	id       string
	fields   rawjson.Object
	function growing
}

// addCallPiece adds piece to the call that it continues. Some servers give
// every call the same index, so a new id starts a new call too.
func addCallPiece(calls []*streamedCall, piece gjson.Result) []*streamedCall {
	index, id := piece.Get("index").Int(), piece.Get("id").Str
	var call *streamedCall
	for _, c := range slices.Backward(calls) {
		if c.index == index && (id == "" || id == c.id) {
			call = c
			break
		}
	}
	if call == nil {
		call = &streamedCall{index: index, id: id}
		calls = append(calls, call)
	}
	overlay(&call.fields, piece)
	call.fields.Take("index")
	call.function.fields.SetString("name", piece.Get("function.name").Str)
	call.function.add("arguments", piece.Get("function.arguments").Str)
	return calls
}

func (responses) assemble(events []gjson.Result) (string, bool) {
	for _, event := range slices.Backward(events) {
		switch event.Get("type").Str {
		case "response.completed", "response.incomplete", "response.failed":
			return event.Get("response").Raw, true
		}
	}
	return "", false
}

func (anthropic) assemble(events []gjson.Result) (string, bool) {
	var message, usage rawjson.Object
	var blocks []*streamedBlock
	byIndex := map[int64]*streamedBlock{}
	ended := false
	for _, event := range events {
		switch index := event.Get("index").Int(); event.Get("type").Str {
		case "message_start":
			overlay(&usage, event.Get("message.usage"))
		case "content_block_start":
			byIndex[index] = &streamedBlock{growing: growing{fields: rawjson.Fields(event.Get("content_block"))}}
			blocks = append(blocks, byIndex[index])
		case "content_block_delta":
			if block := byIndex[index]; block != nil {
				block.apply(event.Get("delta"))
			}
		case "message_delta":
			overlay(&message, event.Get("delta"))
			overlay(&usage, event.Get("usage"))
			ended = ended || message.Has("stop_reason")
		case "message_stop":
			ended = true
		}
	}
	message.Set("content", rawjson.Array(each(blocks, (*streamedBlock).String)))
	message.Set("usage", usage.String())
	return message.String(), ended
}

type streamedBlock struct {
	growing
	input     strings.Builder
	citations []string
}

func (b *streamedBlock) apply(delta gjson.Result) {
	for _, f := range rawjson.Fields(delta) {
		switch f.Key {
		case "type":
		case "partial_json":
			b.input.WriteString(f.Value.Str)
		case "citation":
			b.citations = append(b.citations, f.Value.Raw)
		default:
			b.add(f.Key, f.Value.Str)
		}
	}
}

func (b *streamedBlock) String() string {
	o := b.object()
	if input := b.input.String(); rawjson.IsObject(input) {
		o.Set("input", input)
	} else if input != "" { // the reply reached its limit in the middle of a call
		o.Set("input", freeForm(input))
	}
	setList(&o, "citations", b.citations)
	return o.String()
}

func (g gemini) assemble(events []gjson.Result) (string, bool) {
	var parts []*growing
	finish, usage := "", "null"
	for _, event := range events {
		if u := event.Get("usageMetadata"); u.IsObject() {
			usage = u.Raw
		}
		if event.Get("candidates.0.index").Int() != 0 {
			continue
		}
		for _, piece := range rawjson.Items(event.Get("candidates.0.content.parts")) {
			parts = addPartPiece(parts, piece)
		}
		finish = cmp.Or(g.finishReason(event), finish)
	}
	content := rawjson.Of("parts", rawjson.Array(each(parts, func(p *growing) string { return p.object().String() })))
	candidate := rawjson.Of("content", content.String(), "finishReason", rawjson.Quote(finish))
	return rawjson.Of("candidates", "["+candidate.String()+"]", "usageMetadata", usage).String(), finish != ""
}

// addPartPiece joins piece to the last part if both are unsigned text of one kind.
func addPartPiece(parts []*growing, piece gjson.Result) []*growing {
	plain := func(o rawjson.Object) bool {
		return o.Get("text").Type == gjson.String && (len(o) == 1 || len(o) == 2 && o.Has("thought"))
	}
	next := rawjson.Fields(piece)
	if plain(next) && next.Get("text").Str == "" {
		return parts
	}
	if len(parts) > 0 && plain(next) {
		if last := parts[len(parts)-1]; plain(last.fields) && last.fields.Get("thought").Bool() == next.Get("thought").Bool() {
			last.add("text", next.Get("text").Str)
			return parts
		}
	}
	return append(parts, &growing{fields: next})
}
