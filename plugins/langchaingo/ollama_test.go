package winnowlangchain_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"
	"github.com/tmc/langchaingo/llms"
	"github.com/tmc/langchaingo/llms/ollama"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

func TestOllamaGetsANoteBesideAnImageAsOneText(t *testing.T) {
	bodies := make(chan []byte, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		bodies <- body
		_, _ = io.WriteString(w, `{"message":{"role":"assistant","content":"A pear."},"done":true,"prompt_eval_count":40,"eval_count":3}`)
	}))
	defer server.Close()
	llm, err := ollama.New(ollama.WithServerURL(server.URL), ollama.WithModel("llava"))
	require.NoError(t, err)

	question, image := llms.TextPart("What is this?"), llms.BinaryPart("image/png", []byte("picture"))
	for _, asked := range []llms.MessageContent{message(human, question, image), message(human, image, question)} {
		seen := &spy{}
		hook := middleware.Chain(seen, injecting("Ada likes pears."))
		_, err = winnowlangchain.Model(llm, hook).GenerateContent(t.Context(), []llms.MessageContent{asked})
		require.NoError(t, err)
		sent := gjson.GetBytes(<-bodies, "messages.0")
		assert.Equal(t, "What is this?\n\nAda likes pears.", sent.Get("content").Str)
		assert.Len(t, sent.Get("images").Array(), 1)
		assert.Equal(t, chat.Usage{Input: 40, Output: 3}, seen.responses[0].Usage)
	}
}
