package wire

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
)

// anthropic is the dialect of the Messages API.
type anthropic struct{}

func (anthropic) listKey() string { return "messages" }

func (a anthropic) decodeRequest(d *decoder, o *rawjson.Object, b *Body) {
	b.request.Model = d.string(held(o, "model"), "model")
	b.request.MaxOutputTokens = limit(o.Get("max_tokens"))
	raw, system := o.Get("system").Raw, held(o, "system")
	if parts := d.content(system, "system", a.decodeBlock); len(parts) > 0 {
		b.addTurn(raw, chat.Message{Role: chat.RoleSystem, Parts: parts, Native: d.native(*system)})
	}
	for _, v := range d.list(o, "messages") {
		turn := d.object(v)
		role, _ := d.role(v, &turn)
		if role == chat.RoleSystem {
			turn.SetString("role", "system")
		}
		parts := d.content(&turn, "content", a.decodeBlock)
		b.addTurn(verbatim(v, "user", "assistant", "system"), d.messagesOf(role, parts, turn)...)
	}
	for _, v := range d.array(held(o, "tools"), "tools") {
		rest := d.object(v)
		t := d.declaration(&rest, "input_schema")
		t.Native = d.native(rest)
		b.addTool(v.Raw, t)
	}
}

func (a anthropic) decodeBlock(d *decoder, v gjson.Result) chat.Part {
	if v.Type == gjson.String {
		return chat.Text(v.Str)
	}
	o := d.object(v)
	var p chat.Part
	switch kind := o.Take("type").Str; kind {
	case "text":
		p = chat.Text(d.string(&o, "text"))
	case "thinking":
		p = chat.Part{Kind: chat.KindReasoning, Text: d.string(&o, "thinking"), Signature: d.string(&o, "signature")}
	case "redacted_thinking":
		p = chat.Part{Kind: chat.KindReasoning, Signature: d.string(&o, "data")}
		o.SetString("type", kind)
	case "tool_use":
		p = chat.Part{Kind: chat.KindCall, Link: o.Get("caller").Get("tool_id").Str}
		p.Call = &chat.ToolCall{ID: d.string(&o, "id"), Name: d.string(&o, "name"), Arguments: d.value(&o, "input")}
	case "tool_result":
		p = chat.Part{Kind: chat.KindResult, Result: a.decodeResult(d, &o)}
	case "image", "document":
		p = chat.Part{Kind: chat.KindMedia, Media: a.decodeSource(d, &o, kind)}
		if p.Media == nil {
			return d.opaque(v)
		}
	default:
		p = d.opaque(v)
		if p.Link = o.Get("tool_use_id").Str; strings.HasSuffix(kind, "tool_use") {
			p.Link = o.Get("id").Str
		}
		return p
	}
	p.Cache = d.value(&o, "cache_control")
	if p.Native = d.native(o); p.Kind == chat.KindReasoning {
		p.Native = d.mark(o)
	}
	return p
}

func (a anthropic) decodeResult(d *decoder, o *rawjson.Object) *chat.ToolResult {
	r := &chat.ToolResult{ID: d.string(o, "tool_use_id")}
	r.Content = d.content(o, "content", func(d *decoder, v gjson.Result) chat.Part {
		if v.Get("type").Str == "tool_result" { // results do not nest
			return d.opaque(v)
		}
		return a.decodeBlock(d, v)
	})
	if r.IsError = o.Get("is_error").Type == gjson.True; r.IsError {
		o.Take("is_error")
	}
	return r
}

// decodeSource returns nil for a source that is neither data nor a URL.
func (anthropic) decodeSource(d *decoder, block *rawjson.Object, kind string) (m *chat.Media) {
	d.inside(block, "source", func(o *rawjson.Object) {
		switch form := o.Take("type").Str; {
		case form == "base64" && o.Get("data").Str != "":
			m = &chat.Media{Type: d.string(o, "media_type"), Data: d.string(o, "data")}
		case form == "url" && o.Get("url").Str != "" && kind == "image":
			m = &chat.Media{Type: anyImage, URL: d.string(o, "url")}
		case form == "url" && o.Get("url").Str != "":
			m = &chat.Media{Type: pdf, URL: d.string(o, "url")}
		}
	})
	if m != nil && blockType(m) != kind {
		return nil
	}
	return m
}

// blockType returns the type of block that can hold m, or "".
func blockType(m *chat.Media) string {
	switch {
	case isImage(m):
		return "image"
	case typeOf(m) == pdf:
		return "document"
	}
	return ""
}

func (a anthropic) decodeResponse(d *decoder, body gjson.Result) *chat.Response {
	if !body.Get("content").IsArray() {
		d.fail(body, "no content")
	}
	usage := body.Get("usage")
	// When the server ran several steps, the totals are sums. The last step gives the size of the prompt.
	prompt := usage
	for _, step := range rawjson.Items(usage.Get("iterations")) {
		if cmp.Or(step.Get("type").Str, "message") == "message" {
			prompt = step
		}
	}
	resp := &chat.Response{
		Message:      chat.Message{Role: chat.RoleAssistant},
		FinishReason: body.Get("stop_reason").Str,
		Usage: chat.Usage{
			Input:      limit(prompt.Get("input_tokens")),
			CacheWrite: limit(prompt.Get("cache_creation_input_tokens")),
			CacheRead:  limit(prompt.Get("cache_read_input_tokens")),
			Output:     limit(usage.Get("output_tokens")),
		},
	}
	for _, v := range rawjson.Items(body.Get("content")) {
		resp.Message.Parts = append(resp.Message.Parts, a.decodeBlock(d, v))
	}
	return resp
}
