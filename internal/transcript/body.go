package transcript

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/internal/rawjson"
	"github.com/winnow/winnow/wire"
)

// listKeys are where request bodies have their messages. "data" is the list that
// OpenAI returns for a stored conversation.
var listKeys = []string{"messages", "contents", "input", "data"}

// ownListKeys are for the formats whose messages people save as "messages",
// though their requests have another key.
var ownListKeys = map[wire.Format]string{wire.Responses: "input", wire.Gemini: "contents"}

// wrapperKeys are where batch files and gateways' logs have the request body.
var wrapperKeys = []string{"body", "request", "params"}

// bodyIn returns the request body that v is or wraps, and the key of its messages.
func bodyIn(v gjson.Result) (body gjson.Result, key string, ok bool) {
	if v.IsArray() {
		return v, "", true
	}
	fields := rawjson.Fields(v)
	if fields.Has("role") || fields.Has("call_id") { // a message, or a call with an input
		return v, "", false
	}
	for _, key := range listKeys {
		if list := fields.Get(key); list.IsArray() || list.Exists() && key != "data" {
			return v, key, true
		}
	}
	for _, wrapper := range wrapperKeys {
		inner := rawjson.Fields(fields.Get(wrapper))
		if i := slices.IndexFunc(listKeys, inner.Has); i >= 0 {
			return fields.Get(wrapper), listKeys[i], true
		}
	}
	return v, "", false
}

func isBody(v gjson.Result) bool {
	_, _, ok := bodyIn(v)
	return ok
}

const notATranscript = `not a conversation: want a request body with "messages", "contents" or "input", a list of messages, or a Claude Code log`

// readBodies reads entries that are each a conversation.
func (r *reader) readBodies(entries []gjson.Result) error {
	for i, entry := range entries {
		body, key, ok := bodyIn(entry)
		if !ok && slices.ContainsFunc(entries, isMessage) {
			return r.readMessages(entries)
		}
		if !ok {
			return r.errorAt(entry, notATranscript)
		}
		format, doc := formatOf(body, key), new(document)
		switch fields := rawjson.Fields(body); {
		case key == "data":
			doc.copyObject(rawjson.Object{{Key: "input", Value: fields.Get(key)}})
		case key == "messages" && ownListKeys[format] != "":
			fields = append(fields, rawjson.Field{Key: ownListKeys[format], Value: fields.Get(key)})
			fields.Take(key)
			doc.copyObject(fields)
		default:
			doc.copy(body)
		}
		if err := r.add(format, doc, fmt.Sprintf("conversation %d", i+1)); err != nil {
			return err
		}
	}
	return nil
}

func isMessage(v gjson.Result) bool {
	return v.IsObject() && (v.Get("role").Exists() || v.Get("parts").Exists() || isItem(v))
}

// readMessages reads entries that are each a message.
func (r *reader) readMessages(entries []gjson.Result) error {
	if items := codexItems(entries); len(items) > 0 {
		entries = items
	}
	if !slices.ContainsFunc(entries, isMessage) {
		return r.errorAt(entries[0], notATranscript)
	}
	doc := new(document)
	doc.copyArray(entries)
	return r.add(formatOfMessages(entries, wire.OpenAI), doc, "")
}

// codexItems returns the Responses items that the lines of a Codex log wrap.
func codexItems(entries []gjson.Result) []gjson.Result {
	var items []gjson.Result
	for _, v := range entries {
		if line := rawjson.Fields(v); line.Get("type").Str == "response_item" && line.Has("payload") {
			items = append(items, line.Get("payload"))
		}
	}
	return items
}

func formatOf(body gjson.Result, key string) wire.Format {
	switch key {
	case "":
		return formatOfMessages(rawjson.Items(body), wire.OpenAI)
	case "contents":
		return wire.Gemini
	case "input", "data":
		return wire.Responses
	}
	likely := wire.OpenAI
	if body.Get("system").Exists() || body.Get("anthropic_version").Exists() || body.Get("tools.#.input_schema|0").Exists() {
		likely = wire.Anthropic
	}
	return formatOfMessages(rawjson.Items(body.Get(key)), likely)
}

// formatOfMessages returns the format of the first message that only one format
// could have written, or else likely. Calls count before parts, since servers
// that copy OpenAI's format borrow parts, such as thinking, from the others.
func formatOfMessages(messages []gjson.Result, likely wire.Format) wire.Format {
	if slices.ContainsFunc(messages, hasOpenAICall) {
		return wire.OpenAI
	}
	for _, m := range messages {
		fields := rawjson.Fields(m)
		switch {
		case fields.Has("parts"):
			return wire.Gemini
		case isItem(m):
			return wire.Responses
		}
		for _, part := range rawjson.Items(fields.Get("content")) {
			if format, ok := partFormats[part.Get("type").Str]; ok {
				return format
			}
		}
	}
	return likely
}

func hasOpenAICall(m gjson.Result) bool {
	return m.Get("tool_calls.0").Exists() || m.Get("tool_call_id").Str != "" || m.Get("function_call").IsObject()
}

// isItem reports whether v is one of the items of the Responses API that are not messages.
func isItem(v gjson.Result) bool {
	kind := v.Get("type").Str
	return kind == "reasoning" || strings.HasSuffix(kind, "_call") || strings.HasSuffix(kind, "_call_output")
}

// partFormats holds the types of part that belong to one format.
var partFormats = map[string]wire.Format{
	"image_url": wire.OpenAI, "input_audio": wire.OpenAI,
	"input_text": wire.Responses, "output_text": wire.Responses, "input_image": wire.Responses, "input_file": wire.Responses,
	"tool_use": wire.Anthropic, "tool_result": wire.Anthropic, "server_tool_use": wire.Anthropic, "image": wire.Anthropic,
	"thinking": wire.Anthropic, "redacted_thinking": wire.Anthropic, "document": wire.Anthropic,
}
