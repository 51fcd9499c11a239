package winnowgenkit_test

import (
	"context"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
	winnowgenkit "github.com/winnow/winnow/plugins/genkit"
)

func TestTheRetrieverFindsWhatTheMiddlewareLearned(t *testing.T) {
	m, err := memory.New(memory.Config{})
	require.NoError(t, err)
	defer m.Close()
	g := genkit.Init(t.Context())
	var prompt string
	model := genkit.DefineModel(g, "test/noting", nil, func(_ context.Context, req *ai.ModelRequest, _ ai.ModelStreamCallback) (*ai.ModelResponse, error) {
		prompt = req.Messages[0].Text()
		return &ai.ModelResponse{Request: req, Message: ai.NewModelTextMessage("Noted.")}, nil
	})
	as := func(user, session string) context.Context {
		return chat.WithScope(t.Context(), chat.Scope{User: user, Session: session})
	}
	for _, input := range []string{"I live in Porto", "Where do I live?"} {
		_, err := genkit.Generate(as("ana", input), g, ai.WithModel(model), ai.WithPrompt(input), ai.WithMiddleware(winnowgenkit.Middleware(m)))
		require.NoError(t, err)
	}
	assert.Regexp(t, "fact from the user, .*: I live in Porto", prompt)

	retriever, err := winnowgenkit.DefineRetriever(g, "winnow/memory", m)
	require.NoError(t, err)
	retrieve := func(ctx context.Context) (*ai.RetrieverResponse, error) {
		return genkit.Retrieve(ctx, g, ai.WithRetriever(retriever), ai.WithTextDocs("Porto"))
	}
	resp, err := retrieve(as("ana", ""))
	require.NoError(t, err)
	require.Len(t, resp.Documents, 1)
	assert.Contains(t, resp.Documents[0].Content[0].Text, "I live in Porto")
	assert.Equal(t, "facts", resp.Documents[0].Metadata["layer"])

	resp, err = retrieve(as("bo", ""))
	require.NoError(t, err)
	assert.Empty(t, resp.Documents)
	_, err = retrieve(t.Context())
	assert.ErrorIs(t, err, memory.ErrNoUser)
	_, err = winnowgenkit.DefineRetriever(g, "winnow/memory", m)
	assert.ErrorContains(t, err, "already a retriever")
}
