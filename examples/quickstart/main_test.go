package main

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/examples/internal/provider"
	"github.com/winnow/winnow/tokens"
	"github.com/winnow/winnow/wire"
)

const answer = "The default buffer in bufio holds 4096 bytes."

func TestTheScriptedRunStaysInItsWindowAndRecalls(t *testing.T) {
	var out strings.Builder
	saved := filepath.Join(t.TempDir(), "run.json")
	require.NoError(t, run(t.Context(), &out, options{window: 8000, save: saved}))

	for _, want := range []string{"scripted, not a real one", "compaction 2:", "defaultBufSize = 4096", answer} {
		assert.Contains(t, out.String(), want)
	}
	steps := regexp.MustCompile(`(?m)^ +\d+ +\d+ +(\d+) `).FindAllStringSubmatch(out.String(), -1)
	assert.GreaterOrEqual(t, len(steps), 60)
	for _, step := range steps {
		sent, err := strconv.Atoi(step[1])
		require.NoError(t, err)
		assert.LessOrEqual(t, sent, 7000)
	}

	body, err := os.ReadFile(saved)
	require.NoError(t, err)
	history, err := wire.OpenAI.DecodeRequest(body)
	require.NoError(t, err)
	assert.Len(t, history.Messages, 2*len(steps)+1)
	assert.Greater(t, tokens.Request(tokens.O200k(), history), 2*8000)
}

func TestARunThroughAnOpenAICompatibleServer(t *testing.T) {
	t.Setenv(provider.KeyVariable, "")
	step := -1
	server := provider.Open(8000, func(messages []chat.Message) chat.Message {
		step++
		return play(step, messages[len(messages)-1].Text())
	})
	defer server.Close()
	t.Setenv(provider.KeyVariable, server.APIKey)

	var out strings.Builder
	require.NoError(t, run(t.Context(), &out, options{window: 8000, url: server.BaseURL, model: "local"}))
	assert.Contains(t, out.String(), "Model:  local\n")
	assert.Contains(t, out.String(), answer)
}

func TestAServersRefusalIsExplained(t *testing.T) {
	t.Setenv(provider.KeyVariable, "sk-test")
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body struct{ Model string }
		assert.NoError(t, json.NewDecoder(r.Body).Decode(&body))
		assert.Equal(t, "Bearer sk-test", r.Header.Get("Authorization"))
		http.Error(w, "no model "+body.Model+" at "+r.URL.Path, http.StatusNotFound)
	}))
	defer server.Close()

	err := run(t.Context(), io.Discard, options{window: 8000, url: server.URL + "/v1/", model: "local"})
	assert.EqualError(t, err, "the provider answered 404: no model local at /v1/chat/completions")
	assert.ErrorContains(t, run(t.Context(), io.Discard, options{window: 8000, url: server.URL}), "both -url and -model")
}

func TestABadToolCallGetsAnErrorResult(t *testing.T) {
	source, err := openLibrary(t.Context())
	require.NoError(t, err)
	defer source.Close()

	for _, tt := range []struct{ tool, arguments, want string }{
		{"read", `{"file":"../VERSION"}`, "escapes"},
		{"read", `{"file":"io/io.go","line":99999}`, "has only"},
		{"read", `{"file":`, "JSON"},
		{"search", `{"package":"nowhere","pattern":"x"}`, "no package"},
		{"search", `{"package":"io","pattern":"("}`, "regexp"},
		{"write", `{}`, "no tool"},
	} {
		result := source.run(chat.ToolCall{Name: tt.tool, Arguments: tt.arguments}).Parts[0].Result
		assert.True(t, result.IsError, tt.arguments)
		assert.Contains(t, result.Text(), tt.want)
	}
}
