package winnowlangchain

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/tmc/langchaingo/embeddings"
	"github.com/tmc/langchaingo/llms"

	"github.com/winnow/winnow/chat"
)

// ChatModel converts llm for use by a summariser, an extractor or a loop of
// your own. The options apply to every call; a request's model name and output
// limit override them.
func ChatModel(llm llms.Model, options ...llms.CallOption) chat.Model {
	c := clientOf(llm)
	return func(ctx context.Context, req *chat.Request) (*chat.Response, error) {
		if req == nil || len(req.Messages) == 0 {
			return nil, chat.ErrNoMessages
		}
		own, err := changedOptions(&chat.Request{}, req)
		if err != nil {
			return nil, err
		}
		resp, err := generate(ctx, llm, history{}.render(req.Messages, c), slices.Concat(options, own))
		if err != nil {
			return nil, err
		}
		return chatResponse(resp), nil
	}
}

// ChatEmbedder converts embedder, which [embeddings.NewEmbedder] makes from a client.
func ChatEmbedder(embedder embeddings.Embedder) chat.Embedder {
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		if embedder == nil {
			return nil, errors.New("the langchaingo embedder is nil")
		}
		if len(texts) == 0 {
			return nil, nil
		}
		vectors, err := embedder.EmbedDocuments(ctx, slices.Clone(texts)) // it removes newlines in place
		if err != nil {
			return nil, err
		}
		if len(vectors) != len(texts) {
			return nil, fmt.Errorf("the embedder returned %d vectors for %d texts", len(vectors), len(texts))
		}
		return vectors, nil
	}
}
