package winnowlangchain_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/llms"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

// echoing is a hook whose one tool returns its arguments.
type echoing struct{ middleware.AfterToolFunc }

func (echoing) Tools() []middleware.Tool {
	return []middleware.Tool{{
		Tool: chat.Tool{Name: "echo", Description: "Echoes.", Parameters: []byte(`{"type": "object", "properties": {"words": {"type": "string"}}, "required": ["words"]}`)},
		Run: func(ctx context.Context, arguments string) (string, error) {
			if strings.Contains(arguments, "fail") {
				return "", errors.New("no echo")
			}
			return arguments, ctx.Err()
		},
	}}
}

func TestAnAgentsToolTakesJSONOrBareText(t *testing.T) {
	echo := winnowlangchain.Tools(echoing{})[0]
	assert.Equal(t, "echo", echo.Name())
	assert.Equal(t, `Echoes. Input: the words as plain text, or a JSON object with the fields {"words":{"type":"string"}}`, echo.Description())
	for input, want := range map[string]string{
		`{"words": "a"}`: `{"words": "a"}`,
		" a < b\n":       `{"words":"a < b"}`,
		`"quoted"`:       `{"words":"quoted"}`,
		`"a" and "b"`:    `{"words":"\"a\" and \"b\""}`,
		`42`:             `{"words":"42"}`,
		`{broken`:        `{"words":"{broken"}`,
		`fail`:           `Error: no echo`,
	} {
		output, err := echo.Call(t.Context(), input)
		require.NoError(t, err)
		assert.Equal(t, want, output)
	}

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := echo.Call(ctx, "a")
	assert.ErrorIs(t, err, context.Canceled)
}

func TestRunToolAnswersOnlyTheHooksTools(t *testing.T) {
	response, ok := winnowlangchain.RunTool(t.Context(), echoing{}, call("a", "echo", `{"words":"hi"}`))
	assert.True(t, ok)
	assert.Equal(t, llms.ToolCallResponse{ToolCallID: "a", Name: "echo", Content: `{"words":"hi"}`}, response)

	for _, other := range []llms.ToolCall{call("b", "mine", "{}"), {}} {
		_, ok = winnowlangchain.RunTool(t.Context(), echoing{}, other)
		assert.False(t, ok)
	}
}
