package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
)

// responses is the dialect of OpenAI's Responses API, whose input is a list of
// items. The items of one reply make one assistant message.
type responses struct{}

// argumentKeys says where each type of call that the caller runs has its arguments.
var argumentKeys = map[string]string{
	"function_call": "arguments", "custom_tool_call": "input", "apply_patch_call": "operation",
	"computer_call": "action", "shell_call": "action", "local_shell_call": "action",
}

// itemKey is where the first part of a reply's message item keeps that item's other fields.
const itemKey = "item"

func (responses) listKey() string { return "input" }

func (r responses) decodeRequest(d *decoder, o *rawjson.Object, b *Body) {
	b.request.Model = d.string(held(o, "model"), "model")
	b.request.MaxOutputTokens = limit(o.Get("max_output_tokens"))
	if text := d.string(held(o, "instructions"), "instructions"); text != "" {
		b.addTurn("", d.standalone(chat.System(text), "instructions"))
	}
	if text := o.Get("input").Str; text != "" {
		held(o, "input")
		b.addTurn("", d.standalone(chat.User(text), "input"))
	} else {
		r.decodeItems(d, d.list(o, "input"), b)
	}
	for _, v := range d.array(held(o, "tools"), "tools") {
		rest := d.object(v)
		t := d.declaration(&rest, "parameters")
		if rest.Get("type").Str == "function" {
			rest.Take("type")
		}
		t.Native = d.native(rest)
		b.addTool(v.Raw, t)
	}
}

// standalone marks m as a message that was written as a string under the request's key.
func (d *decoder) standalone(m chat.Message, key string) chat.Message {
	m.Native = d.mark(rawjson.Of(key, placeholder))
	return m
}

func (r responses) decodeItems(d *decoder, items []gjson.Result, b *Body) {
	var reply []chat.Part
	var raws []string
	flush := func() {
		if len(raws) > 0 {
			raw := strings.Join(raws, ",")
			if slices.Contains(raws, "") {
				raw = ""
			}
			b.addTurn(raw, chat.Message{Role: chat.RoleAssistant, Parts: reply})
		}
		reply, raws = nil, nil
	}
	for _, v := range items {
		m, raw := r.decodeItem(d, v), v.Raw
		if v.Get("role").Exists() {
			raw = verbatim(v, "system", "developer", "user", "assistant")
		}
		if m.Role == chat.RoleAssistant {
			reply, raws = append(reply, m.Parts...), append(raws, raw)
			continue
		}
		flush()
		b.addTurn(raw, m)
	}
	flush()
}

func (r responses) decodeItem(d *decoder, v gjson.Result) chat.Message {
	o := d.object(v)
	kind := o.Get("type").Str
	call, isOutput := strings.CutSuffix(kind, "_output")
	var p chat.Part
	switch {
	case kind == "message" || kind == "" && !o.Has("id") || o.Has("role"):
		return r.decodeMessage(d, v, o)
	case kind == "reasoning":
		var texts []string
		for _, summary := range slices.Concat(rawjson.Items(o.Get("summary")), rawjson.Items(o.Get("content"))) {
			texts = append(texts, summary.Get("text").Str)
		}
		p = chat.Part{Kind: chat.KindReasoning, Text: strings.Join(texts, "\n\n"), Signature: d.string(&o, "encrypted_content")}
	case argumentKeys[call] == "" || o.Get("call_id").Str == "":
		p = d.opaque(v)
		p.Link = cmp.Or(o.Get("call_id").Str, o.Get("approval_request_id").Str, o.Get("id").Str)
		return chat.Message{Role: chat.RoleAssistant, Parts: []chat.Part{p}}
	case isOutput:
		p = chat.Part{Kind: chat.KindResult, Result: r.decodeOutput(d, &o)}
		p.Native = d.mark(o)
		return chat.Message{Role: chat.RoleTool, Parts: []chat.Part{p}}
	default:
		p = chat.Part{Kind: chat.KindCall, Call: r.decodeCall(d, &o, kind)}
	}
	p.Native = d.mark(o)
	return chat.Message{Role: chat.RoleAssistant, Parts: []chat.Part{p}}
}

func (responses) decodeCall(d *decoder, o *rawjson.Object, kind string) *chat.ToolCall {
	call := &chat.ToolCall{ID: d.string(o, "call_id")}
	switch key := argumentKeys[kind]; key {
	case "arguments":
		call.Name, call.Arguments = d.string(o, "name"), d.arguments(o)
	case "input":
		call.Name, call.Arguments = d.string(o, "name"), freeForm(d.string(o, key))
	default:
		call.Name, call.Arguments = strings.TrimSuffix(kind, "_call"), cmp.Or(d.value(o, key), "{}")
	}
	return call
}

func (r responses) decodeOutput(d *decoder, o *rawjson.Object) *chat.ToolResult {
	result := &chat.ToolResult{ID: d.string(o, "call_id")}
	if v := o.Get("output"); v.IsObject() { // a screenshot
		result.Content = []chat.Part{r.decodePart(d, v)}
		o.Set("output", "{}")
	} else {
		result.Content = d.content(o, "output", r.decodePart)
	}
	return result
}

func (r responses) decodeMessage(d *decoder, v gjson.Result, o rawjson.Object) chat.Message {
	role, name := d.role(v, &o)
	if name == "developer" {
		o.SetString("role", name)
	}
	m := chat.Message{Role: role, Parts: d.content(&o, "content", r.decodePart)}
	switch {
	case role == chat.RoleTool:
		d.fail(v, "a tool's output must be a function_call_output item")
	case role != chat.RoleAssistant:
		m.Native = d.native(o)
	case len(m.Parts) == 0 || slices.ContainsFunc(m.Parts, func(p chat.Part) bool { return p.Kind != chat.KindText }):
		m.Parts = []chat.Part{d.opaque(v)}
	default:
		first := rawjson.Fields(gjson.ParseBytes(m.Parts[0].Native.JSON))
		first.Set(itemKey, o.String())
		m.Parts[0].Native = d.mark(first)
	}
	return m
}

func (responses) decodePart(d *decoder, v gjson.Result) chat.Part {
	o := d.object(v)
	p := chat.Part{Kind: chat.KindMedia}
	switch kind := o.Get("type").Str; {
	case kind == "input_text" || kind == "output_text":
		p = chat.Text(d.string(&o, "text"))
	case (kind == "input_image" || kind == "computer_screenshot") && o.Get("image_url").Str != "":
		p.Media = mediaAt(d.string(&o, "image_url"), anyImage)
	case kind == "input_file" && mediaAt(o.Get("file_data").Str, "").Data != "":
		p.Media = mediaAt(d.string(&o, "file_data"), "")
	default:
		return d.opaque(v)
	}
	p.Native = d.mark(o)
	return p
}

func (r responses) decodeResponse(d *decoder, body gjson.Result) *chat.Response {
	if !body.Get("output").IsArray() {
		d.fail(body, "no output")
	}
	resp := &chat.Response{
		Message:      chat.Message{Role: chat.RoleAssistant},
		FinishReason: cmp.Or(body.Get("incomplete_details.reason").Str, body.Get("status").Str),
		Usage:        openAIUsage(body.Get("usage"), "input_tokens", "output_tokens"),
	}
	for _, v := range rawjson.Items(body.Get("output")) {
		resp.Message.Parts = append(resp.Message.Parts, r.decodeItem(d, v).Parts...)
	}
	return resp
}
