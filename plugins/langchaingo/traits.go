package winnowlangchain

import (
	"encoding/json"
	"time"

	"github.com/tmc/langchaingo/llms"

	"github.com/winnow/winnow/chat"
)

const (
	format       = "langchaingo" // of a chat.Native
	functionType = "function"    // of a tool and its calls
	redactedType = "redacted_thinking"
)

// traits are the details of a native message or part that Winnow's types have
// no place for. They are stored with conversations, so their JSON never changes.
type traits struct {
	Role      llms.ChatMessageType `json:"role,omitempty"`
	Type      *string              `json:"type,omitempty"`      // of redacted thinking, or of a call unless it is "function"
	URL       bool                 `json:"url,omitempty"`       // the media was an ImageURLContent
	Detail    string               `json:"detail,omitempty"`    // of that image
	Reasoning string               `json:"reasoning,omitempty"` // an AIChatMessage's ReasoningContent
	Legacy    bool                 `json:"legacy,omitempty"`    // the call was an AIChatMessage's FunctionCall
	Speaker   string               `json:"speaker,omitempty"`   // a GenericChatMessage's Role
}

// untypedCall is encoded once, because every call from Anthropic and Gemini has it.
var untypedCall = traits{Type: new("")}.native()

func (t traits) native() chat.Native {
	data, _ := json.Marshal(t) // strings and booleans always encode
	return chat.Native{Format: format, JSON: data}
}

func traitsOf(native chat.Native) (t traits) {
	if native.Format == format {
		_ = json.Unmarshal(native.JSON, &t) // without its traits, a part takes the usual form
	}
	return t
}

// marker is a cache marker in Anthropic's form, which the other adapters share.
type marker struct {
	Type string `json:"type,omitempty"`
	TTL  string `json:"ttl,omitempty"`
}

func cacheMarker(control *llms.CacheControl) string {
	if control == nil {
		return "null"
	}
	m := marker{Type: control.Type}
	switch control.Duration {
	case 0:
	case 5 * time.Minute:
		m.TTL = "5m"
	case time.Hour:
		m.TTL = "1h"
	default:
		m.TTL = control.Duration.String()
	}
	data, _ := json.Marshal(m) // strings always encode
	return string(data)
}

func cacheControl(cache string) *llms.CacheControl {
	var m *marker
	if json.Unmarshal([]byte(cache), &m) != nil || m == nil {
		return nil
	}
	ttl, _ := time.ParseDuration(m.TTL) // 0 asks for the provider's default
	return &llms.CacheControl{Type: m.Type, Duration: ttl}
}
