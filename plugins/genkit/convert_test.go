package winnowgenkit_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/firebase/genkit/go/ai"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/chattest"
	winnowgenkit "github.com/winnow/winnow/plugins/genkit"
)

// everything holds each shape that a part or a message can have.
func everything() []*ai.Message {
	binary := []byte{0xff, 0, 0xfe}
	return []*ai.Message{
		ai.NewSystemMessage(ai.NewTextPart("Be brief."), withMetadata(ai.NewTextPart("Answer in JSON."), object{"purpose": "output"})),
		ai.NewUserMessageWithMetadata(
			object{"at": time.Unix(1, 0).UTC(), "a.b*": []any{int64(1) << 60, nil, 0.5, []string{"<x>"}}, "": uint8(1), "@this": object{"#": 1}},
			ai.NewTextPart("100% {{literal}}"), &ai.Part{Text: "no content type"}, ai.NewJSONPart("{}"),
			ai.NewMediaPart("image/png", "data:image/png;base64,AAAA"),
			ai.NewMediaPart("", "data:image/png;base64,AAAA"),
			ai.NewMediaPart("image/png", "data:;base64,AAAA"),
			ai.NewMediaPart("text/plain", "data:text/plain,not,base64"),
			ai.NewMediaPart("video/mp4", "gs://bucket/film"),
			ai.NewDataPart("data:audio/wav;base64,AAAA"), ai.NewDataPart("plain data"), ai.NewResourcePart("file:///notes"),
		).WithCacheTTL(300),
		ai.NewModelMessage(
			ai.NewReasoningPart("one", []byte("RXFv+/=")), ai.NewReasoningPart("two", binary), ai.NewReasoningPart("", []byte("omitted")), ai.NewReasoningPart("unsigned", nil),
			ai.NewTextPart("in "), ai.NewTextPart(""), ai.NewTextPart("chunks"), withMetadata(ai.NewTextPart("signed"), object{"signature": binary}),
			ai.NewCustomPart(object{"executableCode": object{"code": "1+1", "line": 3}}),
			withMetadata(callPart("a", object{"n": 1.5, "id": json.Number("9007199254740993")}), object{"signature": binary, "interrupt": true}),
			callPart("b", json.RawMessage(`{"z": 1, "a": 2}`)), callPart("c", nil), callPart("d", object(nil)), callPart("e", "bare"),
			ai.NewToolRequestPart(&ai.ToolRequest{Ref: "f", Name: "look", Input: object{}, Partial: true}),
		),
		toolMessage(resultPart("a", object{"rows": []any{1.0, "two"}}), resultPart("b", `{"text":"that looks like JSON"}`), resultPart("c", nil)),
		toolMessage(resultPart("d", ""), resultPart("e", 42.0), resultPart("f", "shot", ai.NewTextPart("caption"), ai.NewMediaPart("image/png", "data:image/png;base64,AAAA"))),
	}
}

func roundTrip(t require.TestingT, messages []*ai.Message) []*ai.Message {
	converted, err := winnowgenkit.ChatMessages(messages)
	require.NoError(t, err)
	back, err := winnowgenkit.Messages(converted)
	require.NoError(t, err)
	return back
}

func TestEveryShapeComesBackExactly(t *testing.T) {
	assert.Equal(t, everything(), roundTrip(t, everything()))
}

func jsonValues(depth int) *rapid.Generator[any] {
	kinds := []*rapid.Generator[any]{rapid.String().AsAny(), rapid.Float64().AsAny(), rapid.Bool().AsAny(), rapid.Just[any](nil)}
	if depth > 0 {
		kinds = append(kinds, rapid.SliceOfN(jsonValues(depth-1), 0, 3).AsAny(), rapid.MapOfN(rapid.String(), jsonValues(depth-1), 0, 3).AsAny())
	}
	return rapid.OneOf(kinds...)
}

func TestAnyJSONComesBackExactly(t *testing.T) {
	chattest.Check(t, func(t *rapid.T) {
		value, key := jsonValues(3).Draw(t, "value"), rapid.String().Draw(t, "key")
		metadata := object{"value": value, "nested": object{key: rapid.Int().Draw(t, "int")}}
		history := []*ai.Message{ai.NewModelMessage(callPart("a", value)), toolMessage(withMetadata(resultPart("a", value), metadata))}
		assert.Equal(t, history, roundTrip(t, history))
	})
}

func TestHooksSeeWhatTheModelWouldSee(t *testing.T) {
	converted, err := winnowgenkit.ChatMessages(everything())
	require.NoError(t, err)
	user, model := converted[1], converted[2]

	assert.Equal(t, "Be brief.", converted[0].Text())
	assert.Equal(t, &chat.Media{Type: "image/png", Data: "AAAA"}, user.Parts[4].Media, "media is not text")
	assert.Equal(t, &chat.Media{Type: "video/mp4", URL: "gs://bucket/film"}, user.Parts[7].Media)
	assert.Equal(t, chat.RoleAssistant, model.Role)
	assert.Equal(t, "in chunks\nsigned", model.Text())
	assert.Equal(t, []string{"RXFv+/=", "/wD+"}, []string{model.Parts[0].Signature, model.Parts[1].Signature}, "signatures are as on the wire")
	var arguments []string
	for _, call := range model.Calls() {
		arguments = append(arguments, call.Arguments)
	}
	assert.Equal(t, []string{`{"id":9007199254740993,"n":1.5}`, `{"z": 1, "a": 2}`, "{}", "{}", `"bare"`, "{}"}, arguments)
	assert.Equal(t, `{"rows":[1,"two"]}`, converted[3].Parts[0].Result.Text())
}

func TestAHistoryFromElsewhereTakesGenkitsShape(t *testing.T) {
	a, b := chat.ToolCall{ID: "a", Name: "look", Arguments: `{"n":1}`}, chat.ToolCall{ID: "b", Name: "look"}
	step := chat.Assistant("", a, b)
	step.Parts[0].Signature = "/wD+"
	step.Parts = append(step.Parts, chat.Part{Kind: chat.KindOpaque, Native: chat.Native{Format: "anthropic", JSON: []byte(`{"type":"server_tool_use"}`)}})

	got, err := winnowgenkit.Messages([]chat.Message{step, chat.Result(a, "one"), chat.Result(b, "")})
	require.NoError(t, err)
	assert.Equal(t, []*ai.Message{
		ai.NewModelMessage(withMetadata(callPart("a", object{"n": 1.0}), object{"signature": []byte{0xff, 0, 0xfe}}), callPart("b", object{})),
		toolMessage(resultPart("a", "one"), resultPart("b", "")),
	}, got)
}

// Stored conversations hold these notes, so they must be understood for ever.
func TestStoredNotesAreUnderstood(t *testing.T) {
	var stored []chat.Message
	require.NoError(t, json.Unmarshal([]byte(`[{"role":"assistant",
		"native":{"format":"genkit","json":{"metadata":{"cache":{"ttlSeconds":60}},"types":{"metadata.cache.ttlSeconds":"int"}}},"parts":[
		{"kind":"reasoning","text":"hm","signature":"/wD+","native":{"format":"genkit","json":{"form":"binary"}}},
		{"kind":"text","text":"abc","native":{"format":"genkit","json":{"contentType":"application/json","chunks":[1,2]}}},
		{"kind":"call","call":{"id":"a","name":"look","arguments":"{}"},"native":{"format":"genkit","json":{"form":"raw"}}}]},
		{"role":"tool","parts":[{"kind":"result","result":{"id":"a","name":"look","content":[{"kind":"text","text":"[1]"}]},
		"native":{"format":"genkit","json":{"form":"json"}}}]}]`), &stored))
	got, err := winnowgenkit.Messages(stored)
	require.NoError(t, err)
	assert.Equal(t, []*ai.Message{
		ai.NewModelMessage(ai.NewReasoningPart("hm", []byte{0xff, 0, 0xfe}), ai.NewJSONPart("a"), ai.NewJSONPart("bc"), callPart("a", json.RawMessage("{}"))).WithCacheTTL(60),
		toolMessage(resultPart("a", []any{1.0})),
	}, got)
}

func TestWhatCannotBeConvertedIsAnError(t *testing.T) {
	_, err := winnowgenkit.Messages([]chat.Message{{Parts: []chat.Part{{Kind: chat.KindCall}}}})
	require.ErrorContains(t, err, `message 0: a part of kind "call"`)
	_, err = winnowgenkit.Messages([]chat.Message{{Native: chat.Native{Format: "genkit", JSON: []byte("{")}}})
	require.ErrorContains(t, err, "damaged native data")
	_, err = winnowgenkit.ChatMessages([]*ai.Message{nil})
	require.ErrorContains(t, err, "message 0 is nil")
}
