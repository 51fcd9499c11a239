package provider

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/tokens"
)

// A Script plays the model: given the messages that were sent, it returns the
// reply, such as [chat.Assistant] makes. Its calls need no ids.
type Script func(messages []chat.Message) chat.Message

// scripted serves chat completions, plain and streamed.
type scripted struct {
	window int
	script Script
	calls  atomic.Int64
}

type object = map[string]any

func (s *scripted) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, err := io.ReadAll(r.Body)
	if err != nil {
		return // the client went away
	}
	body := gjson.ParseBytes(data)
	messages := readMessages(body)
	size := tokens.Request(tokens.O200k(), &chat.Request{Messages: messages}) + tokens.O200k().Count(body.Get("tools").Raw)

	// Write errors are ignored below: they too mean that the client went away.
	w.Header().Set("Content-Type", "application/json")
	if size > s.window {
		w.WriteHeader(http.StatusBadRequest)
		_ = json.NewEncoder(w).Encode(object{"error": object{
			"code":    "context_length_exceeded",
			"message": fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens.", s.window, size),
		}})
		return
	}
	reply := s.script(messages)
	if !body.Get("stream").Bool() {
		_ = json.NewEncoder(w).Encode(s.completion("message", reply, size))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	chunk, _ := json.Marshal(s.completion("delta", reply, size)) // strings and numbers always encode
	_, _ = fmt.Fprintf(w, "data: %s\n\ndata: [DONE]\n\n", chunk)
}

func readMessages(body gjson.Result) []chat.Message {
	var messages []chat.Message
	for _, raw := range body.Get("messages").Array() {
		text := textOf(raw.Get("content"))
		var calls []chat.ToolCall
		for _, c := range raw.Get("tool_calls").Array() {
			calls = append(calls, chat.ToolCall{ID: c.Get("id").Str, Name: c.Get("function.name").Str, Arguments: c.Get("function.arguments").Str})
		}
		switch raw.Get("role").Str {
		case "assistant":
			messages = append(messages, chat.Assistant(text, calls...))
		case "tool":
			messages = append(messages, chat.Result(chat.ToolCall{ID: raw.Get("tool_call_id").Str}, text))
		case "user":
			messages = append(messages, chat.User(text))
		default:
			messages = append(messages, chat.System(text))
		}
	}
	return messages
}

// textOf reads content that is a string or a list of parts.
func textOf(content gjson.Result) string {
	if !content.IsArray() {
		return content.Str
	}
	var texts []string
	for _, text := range content.Get("#.text").Array() {
		texts = append(texts, text.Str)
	}
	return strings.Join(texts, "\n")
}

// completion puts the reply under key, which is "delta" in a stream.
func (s *scripted) completion(key string, reply chat.Message, promptTokens int) object {
	message, finish := object{"role": "assistant", "content": reply.Text()}, "stop"
	var calls []object
	for i, c := range reply.Calls() {
		calls = append(calls, object{
			"index": i, "id": fmt.Sprint("call_", s.calls.Add(1)), "type": "function",
			"function": object{"name": c.Name, "arguments": c.Arguments},
		})
	}
	if calls != nil {
		message["tool_calls"], finish = calls, "tool_calls"
	}
	output := tokens.Message(tokens.O200k(), reply)
	return object{
		"id": "offline", "model": defaultModel,
		"choices": []object{{"index": 0, key: message, "finish_reason": finish}},
		"usage":   object{"prompt_tokens": promptTokens, "completion_tokens": output, "total_tokens": promptTokens + output},
	}
}
