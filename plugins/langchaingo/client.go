package winnowlangchain

import (
	"reflect"
	"slices"
	"strings"

	"github.com/tmc/langchaingo/llms"
)

// A client is one of langchaingo's model implementations. They disagree on
// how results, images and cache markers are given, and no form suits them all.
type client int

const (
	otherClient client = iota // gets the caller's shapes, and the plainest form of what hooks add
	openAIClient
	anthropicClient
	googleClient
)

// clientOf goes by package path, because importing the clients would compile
// all their SDKs into every user's program.
func clientOf(llm llms.Model) client {
	if wrapped, ok := llm.(interface{ target() client }); ok {
		return wrapped.target()
	}
	t := reflect.TypeOf(llm)
	if t == nil || t.Kind() != reflect.Pointer {
		return otherClient
	}
	switch strings.TrimPrefix(t.Elem().PkgPath(), "github.com/tmc/langchaingo/llms/") {
	case "openai":
		return openAIClient
	case "anthropic":
		return anthropicClient
	case "googleai", "googleai/vertex":
		return googleClient
	}
	return otherClient
}

// adapt reshapes what c would refuse or silently lose, and nothing else. It
// may overwrite messages, but not their parts.
func (c client) adapt(messages []llms.MessageContent) []llms.MessageContent {
	switch c {
	case openAIClient:
		return splitResults(mapParts(messages, openAIPart))
	case anthropicClient:
		return joinResults(mapParts(messages, anthropicPart))
	case googleClient:
		return joinSystem(nameResults(joinResults(mapParts(messages, googlePart))))
	}
	return messages
}

// A partRule returns the part to send in place of p, or nil for none, and
// whether that is a change.
type partRule func(role llms.ChatMessageType, p llms.ContentPart) (_ llms.ContentPart, changed bool)

func openAIPart(role llms.ChatMessageType, part llms.ContentPart) (llms.ContentPart, bool) {
	switch p := part.(type) {
	case llms.CachedContent:
		inner, _ := openAIPart(role, p.ContentPart)
		return inner, true
	case llms.BinaryContent:
		if strings.HasPrefix(p.MIMEType, "image/") {
			return llms.ImageURLPart(p.String()), true
		}
	case llms.ToolCall:
		if p.Type == "" {
			p.Type = functionType
			return p, true
		}
	}
	return part, false
}

func anthropicPart(role llms.ChatMessageType, part llms.ContentPart) (llms.ContentPart, bool) {
	cached, ok := part.(llms.CachedContent)
	if !ok {
		return inline(part)
	}
	inner, changed := inline(cached.ContentPart)
	if role != llms.ChatMessageTypeSystem && role != llms.ChatMessageTypeHuman {
		return inner, true
	}
	return llms.WithCacheControl(inner, cached.CacheControl), changed
}

func googlePart(role llms.ChatMessageType, part llms.ContentPart) (llms.ContentPart, bool) {
	switch p := part.(type) {
	case llms.CachedContent:
		inner, _ := googlePart(role, p.ContentPart)
		return inner, true
	case llms.ThinkingContent, llms.RedactedThinkingContent:
		return nil, true
	}
	return inline(part)
}

// inline turns a data URL into bytes.
func inline(part llms.ContentPart) (llms.ContentPart, bool) {
	if image, ok := part.(llms.ImageURLContent); ok {
		if binary, ok := nativeMedia(*mediaAt(image.URL), traits{}).(llms.BinaryContent); ok {
			return binary, true
		}
	}
	return part, false
}

// mapParts applies rule to every part, and removes a message that loses them all.
func mapParts(messages []llms.MessageContent, rule partRule) []llms.MessageContent {
	out := messages[:0]
	for _, m := range messages {
		parts, changed := make([]llms.ContentPart, 0, len(m.Parts)), false
		for _, p := range m.Parts {
			p, replaced := rule(m.Role, p)
			if changed = changed || replaced; p != nil {
				parts = append(parts, p)
			}
		}
		switch {
		case !changed:
			out = append(out, m)
		case len(parts) > 0:
			out = append(out, llms.MessageContent{Role: m.Role, Parts: parts})
		}
	}
	return out
}

// splitResults gives each tool result a message of its own.
func splitResults(messages []llms.MessageContent) []llms.MessageContent {
	out := make([]llms.MessageContent, 0, len(messages))
	for _, m := range messages {
		if m.Role != llms.ChatMessageTypeTool || len(m.Parts) < 2 {
			out = append(out, m)
			continue
		}
		for part := range slices.Chunk(m.Parts, 1) {
			out = append(out, llms.MessageContent{Role: m.Role, Parts: part})
		}
	}
	return out
}

// joinResults puts the results of one batch in one message.
func joinResults(messages []llms.MessageContent) []llms.MessageContent {
	out := messages[:0]
	for _, m := range messages {
		if last := len(out) - 1; last >= 0 && m.Role == llms.ChatMessageTypeTool && out[last].Role == m.Role {
			out[last].Parts = slices.Concat(out[last].Parts, m.Parts)
		} else {
			out = append(out, m)
		}
	}
	return out
}

// nameResults fills in the names by which Gemini, which is sent no ids, pairs
// results with the calls in the message before them.
func nameResults(messages []llms.MessageContent) []llms.MessageContent {
	for i := 1; i < len(messages); i++ {
		for j, part := range messages[i].Parts {
			result, ok := part.(llms.ToolCallResponse)
			if !ok || result.Name != "" {
				continue
			}
			result.Name = calledName(messages[i-1], result.ToolCallID, j)
			messages[i].Parts = slices.Clone(messages[i].Parts)
			messages[i].Parts[j] = result
		}
	}
	return messages
}

// calledName returns the tool that m calls under id, or in its nth call if id is empty.
func calledName(m llms.MessageContent, id string, nth int) string {
	for _, part := range m.Parts {
		if call, ok := part.(llms.ToolCall); ok && call.FunctionCall != nil {
			if id == "" && nth == 0 || id != "" && id == call.ID {
				return call.FunctionCall.Name
			}
			nth--
		}
	}
	return ""
}

// joinSystem merges system messages, of which Google's client sends only the last.
func joinSystem(messages []llms.MessageContent) []llms.MessageContent {
	out, first := messages[:0], -1
	for _, m := range messages {
		switch {
		case m.Role != llms.ChatMessageTypeSystem:
			out = append(out, m)
		case first < 0:
			out, first = append(out, m), len(out)
		default:
			out[first].Parts = slices.Concat(out[first].Parts, m.Parts)
		}
	}
	return out
}
