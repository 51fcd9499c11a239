package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
)

func (r responses) encodeRequest(e *encoder, o *rawjson.Object, req *chat.Request) {
	o.SetString("model", req.Model)
	messages := e.messages(req)
	standalone := func(key string) bool {
		m := messages[0]
		return e.rest(m.Native).Get(key).Raw == placeholder && len(m.Parts) == 1 && m.Parts[0].Kind == chat.KindText
	}
	if len(messages) > 0 && standalone("instructions") {
		o.SetString("instructions", messages[0].Parts[0].Text)
		messages = messages[1:]
	}
	if len(messages) == 1 && standalone("input") {
		o.SetString("input", messages[0].Parts[0].Text)
	} else {
		o.Set("input", rawjson.Array(each(messages, func(m chat.Message) string { return e.turn([]chat.Message{m}, r.encodeItems) })))
	}
	setLimit(o, "max_output_tokens", req.MaxOutputTokens)
	setList(o, "tools", e.tools(req.Tools, func(t chat.Tool) string {
		rest := e.rest(t.Native)
		tool := rawjson.Of("type", cmp.Or(rest.Get("type").Raw, `"function"`))
		tool.Fill(e.declaration(t, "parameters"))
		fill(&tool, rest)
		return tool.String()
	}))
}

// encodeItems returns the items of one message, with commas between them.
func (r responses) encodeItems(e *encoder, turn []chat.Message) string {
	m := turn[0]
	if m.Role == chat.RoleAssistant {
		return strings.Join(r.encodeReply(e, m), ",")
	}
	results, others := split(m.Parts, isResult)
	items := each(results, func(p chat.Part) string { return r.encodeOutput(e, p) })
	rest := e.rest(m.Native)
	o := rawjson.Of("role", `"user"`)
	if m.Role == chat.RoleSystem {
		o.Set("role", cmp.Or(rest.Get("role").Raw, `"system"`))
	}
	if e.content(&o, "content", others, rest, r.encodePart); o.Has("content") || len(m.Parts) == 0 && rest.Has("content") {
		fill(&o, rest)
		items = append(items, o.String())
	}
	return strings.Join(items, ",")
}

func (r responses) encodeReply(e *encoder, m chat.Message) []string {
	// An item's id ties it to the reasoning before it, and is rejected once that is gone.
	reasons := func(m chat.Message) bool {
		return slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.Kind == chat.KindReasoning })
	}
	orphaned := reasons(e.source.message(m.Source)) && !reasons(m)
	var items []string
	for parts := m.Parts; len(parts) > 0; {
		item, used := r.encodeReplyItem(e, parts)
		if orphaned && parts[0].Kind != chat.KindOpaque {
			item.Take("id")
		}
		if parts = parts[used:]; len(item) > 0 {
			items = append(items, item.String())
		}
	}
	return items
}

// encodeReplyItem returns the item that parts begin with, and how many of them it holds.
func (r responses) encodeReplyItem(e *encoder, parts []chat.Part) (o rawjson.Object, used int) {
	p := parts[0]
	rest := e.rest(p.Native)
	switch {
	case p.Kind == chat.KindText:
		return r.encodeSpeech(e, parts)
	case isCall(p):
		o = r.encodeCall(p.Call, rest)
	case p.Kind == chat.KindReasoning && e.own(p.Native):
		o.SetString("encrypted_content", p.Signature)
	}
	fill(&o, rest)
	return o, 1
}

// encodeSpeech returns the message item of the text that parts begin with.
func (responses) encodeSpeech(e *encoder, parts []chat.Part) (o rawjson.Object, used int) {
	item := rawjson.Fields(e.rest(parts[0].Native).Get(itemKey))
	var content []string
	for i, p := range parts {
		rest := e.rest(p.Native)
		if p.Kind != chat.KindText || i > 0 && rest.Has(itemKey) {
			break
		}
		rest.Take(itemKey)
		if used++; p.Text != "" || len(rest) > 0 {
			text := rawjson.Of("type", cmp.Or(rest.Get("type").Raw, `"output_text"`), "text", rawjson.Quote(p.Text))
			fill(&text, rest)
			content = append(content, text.String())
		}
	}
	if len(content) == 0 {
		return nil, used
	}
	o = rawjson.Of("role", `"assistant"`, "content", rawjson.Array(content))
	if used == 1 && !item.Has("content") {
		o.Set("content", rawjson.Quote(parts[0].Text))
	}
	fill(&o, item)
	return o, used
}

func (responses) encodeCall(call *chat.ToolCall, rest rawjson.Object) rawjson.Object {
	kind := cmp.Or(rest.Get("type").Str, "function_call")
	o := rawjson.Of("type", rawjson.Quote(kind), "call_id", rawjson.Quote(call.ID))
	switch key := argumentKeys[kind]; key {
	case "arguments":
		o.SetString("name", call.Name)
		o.Set(key, encodeArguments(call, rest.Get(key)))
	case "input":
		o.SetString("name", call.Name)
		o.Set(key, freeFormInput(call.Arguments))
	default:
		if arguments := objectArguments(call); arguments != "{}" {
			o.Set(key, arguments)
		}
	}
	return o
}

func (r responses) encodeOutput(e *encoder, p chat.Part) string {
	rest, content := e.rest(p.Native), p.Result.Content
	o := rawjson.Of("type", cmp.Or(rest.Get("type").Raw, `"function_call_output"`), "call_id", rawjson.Quote(p.Result.ID))
	if rest.Get("output").IsObject() && len(content) == 1 && e.own(content[0].Native) {
		o.Set("output", cmp.Or(r.encodePart(e, content[0]), `""`))
	} else {
		e.content(&o, "output", content, rest, r.encodePart)
	}
	if !rest.Has("output") || len(content) > 0 {
		o.Default("output", `""`)
	}
	fill(&o, rest)
	return o.String()
}

func (r responses) encodePart(e *encoder, p chat.Part) string {
	rest := e.rest(p.Native)
	kind := func(usual string) string { return cmp.Or(rest.Get("type").Raw, rawjson.Quote(usual)) }
	var o rawjson.Object
	switch file := rest.Get("type").Str == "input_file"; {
	case p.Kind == chat.KindText && (p.Text != "" || e.own(p.Native)):
		o = rawjson.Of("type", kind("input_text"), "text", rawjson.Quote(p.Text))
	case isMedia(p) && !file && (isImage(p.Media) || e.own(p.Native)):
		o = rawjson.Of("type", kind("input_image"), "image_url", rawjson.Quote(urlOf(p.Media)))
	case isMedia(p) && p.Media.Data != "" && (file || typeOf(p.Media) == pdf):
		if o = rawjson.Of("type", `"input_file"`, "file_data", rawjson.Quote(urlOf(p.Media))); !file {
			o.SetString("filename", defaultFileName)
		}
	case isMedia(p):
		return r.encodePart(e, omitted(p.Media))
	case p.Kind != chat.KindOpaque || !e.own(p.Native):
		return ""
	}
	fill(&o, rest)
	return o.String()
}
