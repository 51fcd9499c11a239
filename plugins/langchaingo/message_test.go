package winnowlangchain_test

import (
	"testing"
	"time"
	"unsafe"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/winnow/winnow/chat"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

// everyShape holds each of langchaingo's roles and parts, in each of its forms.
func everyShape() []llms.MessageContent {
	cached := func(part llms.ContentPart, d time.Duration) llms.ContentPart {
		return llms.WithCacheControl(part, &llms.CacheControl{Type: "ephemeral", Duration: d})
	}
	untyped, custom := call("b", "look", `{}`), call("c", "look", "not JSON")
	untyped.Type, custom.Type = "", "custom"
	return []llms.MessageContent{
		message(system, llms.TextPart("Be brief."), cached(llms.TextPart("A manual."), time.Hour)),
		message(human,
			llms.TextPart("What is this? \xff"),
			llms.BinaryPart("image/png", []byte{0, 1, 254, 255}),
			llms.ImageURLWithDetailPart("https://example.com/a.png", "low"),
			llms.ImageURLPart("data:image/png;base64,AAEC"),
			cached(llms.BinaryPart("image/png", []byte{7}), 5*time.Minute),
			cached(llms.TextPart("odd lifetime"), 90*time.Second),
			llms.WithCacheControl(llms.TextPart("no control"), nil),
		),
		message(ai,
			llms.ThinkingContent{Thinking: "First.", Signature: "c2ln"},
			llms.ThinkingContent{Signature: "b21pdHRlZA=="},
			llms.RedactedThinkingContent{Data: "c2VjcmV0"},
			llms.TextPart("Let me look."), call("a", "look", `{ "at" : 1 }`), untyped, custom,
		),
		message(tool, result("a", "one"), llms.ToolCallResponse{ToolCallID: "b", Name: "look"}),
		message(llms.ChatMessageTypeFunction, llms.ToolCallResponse{Name: "look", Content: "three"}),
		llms.TextParts(llms.ChatMessageTypeGeneric, "From someone else."),
		llms.TextParts("critic", "From an unknown role."),
	}
}

func TestMessagesConvertBackExactly(t *testing.T) {
	assert.Equal(t, everyShape(), winnowlangchain.Messages(winnowlangchain.ChatMessages(everyShape())))
}

func TestHooksSeeEachPartForWhatItIs(t *testing.T) {
	messages := winnowlangchain.ChatMessages(everyShape())
	manual, user, reply := messages[0].Parts[1], messages[1].Parts, messages[2].Parts

	assert.Equal(t, "A manual.", manual.Text)
	assert.JSONEq(t, `{"type":"ephemeral","ttl":"1h"}`, manual.Cache)
	assert.Equal(t, chat.Media{Type: "image/png", Data: "AAH+/w=="}, *user[1].Media)
	assert.Equal(t, chat.Media{Type: "image/*", URL: "https://example.com/a.png"}, *user[2].Media)
	assert.Equal(t, chat.Media{Type: "image/png", Data: "AAEC"}, *user[3].Media, "a data URL is priced as an image")
	assert.Equal(t, chat.Part{Kind: chat.KindReasoning, Text: "First.", Signature: "c2ln"}, reply[0])
	assert.Equal(t, chat.KindReasoning, reply[2].Kind)
	assert.Equal(t, "c2VjcmV0", reply[2].Signature)
	for _, exchange := range chat.Exchanges(messages) {
		assert.NotNil(t, exchange.Result, "call %s", exchange.Call.ID)
	}
}

func TestConversionSharesText(t *testing.T) {
	text := prose("sharing", 3)
	for _, m := range winnowlangchain.ChatMessages([]llms.MessageContent{llms.TextParts(human, text), message(tool, result("a", text))}) {
		assert.Same(t, unsafe.StringData(text), unsafe.StringData(m.Text()))
	}
}

func TestWhatLangchaingoCannotHoldIsLeftOut(t *testing.T) {
	opaque := chat.Part{Kind: chat.KindOpaque, Native: chat.Native{Format: "anthropic", JSON: []byte(`{"type":"server_tool_use"}`)}}
	shot := chat.Result(chat.ToolCall{ID: "a"}, "The page.")
	shot.Parts[0].Result.Content = append(shot.Parts[0].Result.Content, chat.Part{Kind: chat.KindMedia, Media: &chat.Media{Type: "image/png", Data: "AAEC"}})

	require.Equal(t,
		[]llms.MessageContent{llms.TextParts(ai, "Found it."), message(tool, result("a", "The page.\n\n[image/png omitted]"))},
		winnowlangchain.Messages([]chat.Message{
			{Role: chat.RoleAssistant, Parts: []chat.Part{opaque}},
			{Role: chat.RoleAssistant, Parts: []chat.Part{opaque, chat.Text("Found it.")}},
			shot,
		}))
}

func TestThinkingFromAnotherAdapterKeepsItsKind(t *testing.T) {
	thinking := func(fields string) chat.Part {
		return chat.Part{Kind: chat.KindReasoning, Signature: "c2ln", Native: chat.Native{Format: "anthropic", JSON: []byte(fields)}}
	}
	assert.Equal(t,
		[]llms.MessageContent{message(ai, llms.ThinkingContent{Signature: "c2ln"}, llms.RedactedThinkingContent{Data: "c2ln"})},
		winnowlangchain.Messages([]chat.Message{{Role: chat.RoleAssistant, Parts: []chat.Part{thinking(`{}`), thinking(`{"type":"redacted_thinking"}`)}}}))
}
