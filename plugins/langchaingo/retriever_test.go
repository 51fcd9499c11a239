package winnowlangchain_test

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tmc/langchaingo/chains"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/memory"
	winnowlangchain "github.com/winnow/winnow/plugins/langchaingo"
)

func newLongTermMemory(t *testing.T) *memory.Memory {
	m, err := memory.New(memory.Config{})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, m.Close()) })
	return m
}

func TestARetrievalChainGetsOnlyItsUsersMemories(t *testing.T) {
	m := newLongTermMemory(t)
	as := func(user string) context.Context { return chat.WithScope(t.Context(), chat.Scope{User: user}) }
	fact, err := m.Remember(as("ana"), memory.Fact{Text: "Owns a blue kayak"})
	require.NoError(t, err)
	retriever := winnowlangchain.Retriever(m)

	model := saying("Blue.")
	_, err = chains.Run(as("ana"), chains.NewRetrievalQAFromLLM(model, retriever), "What colour is my kayak?")
	require.NoError(t, err)
	assert.Regexp(t, "fact from the application, .*: Owns a blue kayak", model.prompt())

	documents, err := retriever.GetRelevantDocuments(as("ana"), "kayak")
	require.NoError(t, err)
	assert.Equal(t, fact.ID, documents[0].Metadata["id"])
	documents, err = retriever.GetRelevantDocuments(as("bo"), "kayak")
	require.NoError(t, err)
	assert.Empty(t, documents)
	_, err = retriever.GetRelevantDocuments(t.Context(), "kayak")
	assert.ErrorIs(t, err, memory.ErrNoUser)
}

func TestAConversationChainRemembersAnEarlierOne(t *testing.T) {
	m, model := newLongTermMemory(t), saying("Noted.")
	for _, input := range []string{"I live in Porto", "Where do I live?"} {
		ctx := chat.WithScope(t.Context(), chat.Scope{User: "ana", Session: input})
		_, err := chains.Run(ctx, chains.NewConversation(model, winnowlangchain.Memory(m)), input)
		require.NoError(t, err)
	}
	assert.Regexp(t, "fact from the user, .*: I live in Porto", model.prompt())
}
