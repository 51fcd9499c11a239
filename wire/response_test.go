package wire_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/wire"
)

const responsesReply = `{"status":"completed","error":null,"output":[{"type":"reasoning","summary":[{"text":"Hmm."}]},` +
	`{"type":"message","role":"assistant","content":[{"type":"output_text","text":"Let me look."}]},` +
	`{"type":"function_call","call_id":"a","name":"look","arguments":"{\"z\":1}"}],` +
	`"usage":{"input_tokens":100000,"input_tokens_details":{"cached_tokens":90000},"output_tokens":30}}`

// replies holds one reply in each format, whole and as the events of a stream.
var replies = map[wire.Format]struct {
	whole  string
	events []string
}{
	wire.OpenAI: {
		`{"choices":[{"finish_reason":"tool_calls","message":{"role":"assistant","reasoning_content":"Hmm.","content":"Let me look.",` +
			`"tool_calls":[{"id":"a","type":"function","function":{"name":"look","arguments":"{\"z\":1}"}}]}}],` +
			`"usage":{"prompt_tokens":100000,"prompt_tokens_details":{"cached_tokens":90000},"completion_tokens":30}}`,
		[]string{
			`{"choices":[]}`,
			`{"choices":[{"index":0,"delta":{"role":"assistant","reasoning_content":"Hmm."}}]}`,
			`{"choices":[{"index":0,"delta":{"content":"Let me"}},{"index":1,"delta":{"content":"Another."}}]}`,
			`{"choices":[{"index":0,"delta":{"content":" look.","tool_calls":[{"index":0,"id":"a","type":"function","function":{"name":"look","arguments":"{\"z"}}]}}]}`,
			`{"choices":[{"index":0,"delta":{"tool_calls":[{"index":0,"id":"","function":{"arguments":"\":1}"}}]},"finish_reason":"tool_calls"}]}`,
			`{"choices":[],"usage":{"prompt_tokens":100000,"prompt_tokens_details":{"cached_tokens":90000},"completion_tokens":30}}`,
			`[DONE]`,
		},
	},
	wire.Responses: {responsesReply, []string{
		`{"type":"response.created"}`, `{"type":"response.in_progress"}`, `{"type":"response.output_text.delta","delta":"Let me look."}`,
		`{"type":"response.completed","response":` + responsesReply + `}`,
	}},
	wire.Anthropic: {
		`{"stop_reason":"tool_use","content":[{"type":"thinking","thinking":"Hmm.","signature":"c2ln"},{"type":"text","text":"Let me look."},` +
			`{"type":"tool_use","id":"a","name":"look","input":{"z":1}}],"usage":{"input_tokens":10000,"cache_read_input_tokens":90000,"output_tokens":30}}`,
		[]string{
			`{"type":"message_start","message":{"usage":{"input_tokens":10000,"cache_read_input_tokens":90000,"output_tokens":1}}}`,
			`{"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":""}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"thinking_delta","thinking":"Hmm."}}`,
			`{"type":"content_block_delta","index":0,"delta":{"type":"signature_delta","signature":"c2ln"}}`,
			`{"type":"content_block_start","index":1,"content_block":{"type":"text","text":"Let me"}}`,
			`{"type":"content_block_delta","index":1,"delta":{"type":"text_delta","text":" look."}}`,
			`{"type":"content_block_start","index":2,"content_block":{"type":"tool_use","id":"a","name":"look","input":{}}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"{\"z"}}`,
			`{"type":"content_block_delta","index":2,"delta":{"type":"input_json_delta","partial_json":"\": 1}"}}`,
			`{"type":"message_delta","delta":{"stop_reason":"tool_use"},"usage":{"input_tokens":null,"output_tokens":30}}`,
			`{"type":"message_stop"}`,
		},
	},
	wire.Gemini: {
		`{"candidates":[{"finishReason":"STOP","content":{"role":"model","parts":[{"text":"Hmm.","thought":true},{"text":"Let me look."},` +
			`{"functionCall":{"id":"a","name":"look","args":{"z":1}},"thoughtSignature":"c2ln"}]}}],` +
			`"usageMetadata":{"promptTokenCount":100000,"cachedContentTokenCount":90000,"candidatesTokenCount":20,"thoughtsTokenCount":10}}`,
		[]string{
			`{"candidates":[{"content":{"parts":[{"text":"Hmm.","thought":true}]}}],"usageMetadata":{"promptTokenCount":99000}}`,
			`{"candidates":[{"content":{"parts":[{"text":"Let me"}]}}]}`,
			`{"candidates":[{"content":{"parts":[{"text":" look."},{"functionCall":{"id":"a","name":"look","args":{"z":1}},"thoughtSignature":"c2ln"}]}}]}`,
			`{"candidates":[{"finishReason":"STOP","content":{"parts":[{"text":""}]}}],` +
				`"usageMetadata":{"promptTokenCount":100000,"cachedContentTokenCount":90000,"candidatesTokenCount":20,"thoughtsTokenCount":10}}`,
		},
	},
}

func sse(newline string, events ...string) []byte {
	return []byte(": keep-alive" + newline + newline + "data: " + strings.Join(events, newline+newline+"event: x"+newline+"data:") + newline)
}

func TestEveryFormatGivesTheSameReplyAndUsage(t *testing.T) {
	for f, reply := range replies {
		t.Run(string(f), func(t *testing.T) {
			resp, err := f.DecodeResponse([]byte(reply.whole))
			require.NoError(t, err)
			assert.Equal(t, chat.Usage{Input: 10_000, CacheRead: 90_000, Output: 30}, resp.Usage)
			assert.Equal(t, chat.RoleAssistant, resp.Message.Role)
			assert.Equal(t, "Hmm.", resp.Message.Parts[0].Text)
			assert.Equal(t, "Let me look.", resp.Message.Text())
			assert.Equal(t, []chat.ToolCall{{ID: "a", Name: "look", Arguments: `{"z":1}`}}, resp.Message.Calls())
			assert.NotEmpty(t, resp.FinishReason)

			for _, newline := range []string{"\n", "\r\n"} {
				streamed, err := f.DecodeResponse(sse(newline, reply.events...))
				require.NoError(t, err)
				assert.Equal(t, resp, streamed)
			}

			_, err = f.DecodeResponse(sse("\n", reply.events[:3]...))
			require.ErrorIs(t, err, wire.ErrIncomplete)
			_, err = f.DecodeResponse(sse("\n", reply.events[0], `{"type":"error","error":{"message":"overloaded"}}`))
			require.ErrorContains(t, err, "overloaded")
			_, err = f.DecodeResponse([]byte(`{"id":"x"}`))
			require.Error(t, err)
			_, err = f.DecodeResponse([]byte("<html>Sign in</html>"))
			require.ErrorContains(t, err, "neither JSON nor a stream")
		})
	}
}

func TestAGeminiStreamMayBeAnArray(t *testing.T) {
	resp, err := wire.Gemini.DecodeResponse([]byte("[" + strings.Join(replies[wire.Gemini].events, ",\n") + "]"))
	require.NoError(t, err)
	assert.Equal(t, "Let me look.", resp.Message.Text())
}

func TestStreamedCallsThatShareAnIndexStayApart(t *testing.T) {
	resp, err := wire.OpenAI.DecodeResponse(sse("\n",
		`{"choices":[{"delta":{"tool_calls":[{"id":"a","function":{"name":"look","arguments":"{}"}}]}}]}`,
		`{"choices":[{"delta":{"tool_calls":[{"id":"b","function":{"name":"list","arguments":"{}"}}]}}]}`, `[DONE]`))
	require.NoError(t, err)
	assert.Equal(t, []chat.ToolCall{{ID: "a", Name: "look", Arguments: "{}"}, {ID: "b", Name: "list", Arguments: "{}"}}, resp.Message.Calls())
}

func TestUsage(t *testing.T) {
	for name, tc := range map[string]struct {
		format wire.Format
		body   string
		want   chat.Usage
	}{
		"OpenAI's cache writes are inside its prompt": {wire.OpenAI,
			`{"choices":[{"message":{}}],"usage":{"prompt_tokens":100,"prompt_tokens_details":{"cached_tokens":60,"cache_write_tokens":30}}}`,
			chat.Usage{Input: 10, CacheWrite: 30, CacheRead: 60}},
		"a sum over server-side steps is not the prompt": {wire.Anthropic,
			`{"content":[],"usage":{"input_tokens":300,"output_tokens":9,"iterations":[{"type":"message","input_tokens":140},{"type":"message","input_tokens":160}]}}`,
			chat.Usage{Input: 160, Output: 9}},
		"a blocked prompt has no candidate": {wire.Gemini,
			`{"promptFeedback":{"blockReason":"SAFETY"},"usageMetadata":{"promptTokenCount":7}}`, chat.Usage{Input: 7}},
	} {
		resp, err := tc.format.DecodeResponse([]byte(tc.body))
		require.NoError(t, err, name)
		assert.Equal(t, tc.want, resp.Usage, name)
	}
}
