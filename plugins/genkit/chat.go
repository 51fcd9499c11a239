package winnowgenkit

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/firebase/genkit/go/ai"
	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
)

// ChatModel converts a Genkit model, for Winnow's summarisers and extractors.
// It makes one call for each request, and runs no tools.
//
// config is the model's own configuration, as for [ai.WithConfig]. If it is nil,
// a request's MaxOutputTokens is passed on to the openai, anthropic, googleai
// and vertexai plugins; Genkit has no setting for it that every plugin takes.
func ChatModel(model ai.Model, config any) chat.Model {
	return func(ctx context.Context, req *chat.Request) (*chat.Response, error) {
		if model == nil || req == nil {
			return nil, errors.New("winnowgenkit: the model or the request is nil")
		}
		native, err := writeRequest(req)
		if err != nil {
			return nil, err
		}
		if native.Config = config; config == nil {
			native.Config = limitConfig(model.Name(), req.MaxOutputTokens)
		}
		resp, err := model.Generate(ctx, native, nil)
		if err != nil {
			return nil, err
		}
		return reader{}.response(resp)
	}
}

func writeRequest(req *chat.Request) (*ai.ModelRequest, error) {
	messages, err := Messages(req.Messages)
	if err != nil {
		return nil, err
	}
	native := &ai.ModelRequest{Messages: messages}
	for _, t := range req.Tools {
		tool, err := writeTool(t)
		if err != nil {
			return nil, fmt.Errorf("winnowgenkit: %w", err)
		}
		native.Tools = append(native.Tools, tool)
	}
	for i, p := range req.Documents {
		content, err := writePart(p)
		if err != nil {
			return nil, fmt.Errorf("winnowgenkit: document %d: %w", i, err)
		}
		native.Docs = append(native.Docs, &ai.Document{Content: content})
	}
	return native, nil
}

// anthropicOutputTokens is the limit on a reply when the request has none, since Anthropic demands one.
const anthropicOutputTokens = 4096

// limitConfig returns the configuration that limits the named model's reply, or nil.
func limitConfig(model string, limit int) any {
	switch plugin, _, _ := strings.Cut(model, "/"); {
	case plugin == "anthropic", plugin == "vertexai" && strings.Contains(model, "claude"):
		return map[string]any{"max_tokens": cmp.Or(limit, anthropicOutputTokens)}
	case limit > 0 && plugin == "openai":
		return map[string]any{"max_completion_tokens": limit}
	case limit > 0 && (plugin == "googleai" || plugin == "vertexai"):
		return map[string]any{"maxOutputTokens": limit}
	}
	return nil
}

// outputLimit finds the limit on the reply in any plugin's configuration, or returns 0.
func outputLimit(config any) int {
	data, _ := json.Marshal(config) // the plugin will refuse what does not encode
	for _, name := range []string{"maxOutputTokens", "max_completion_tokens", "max_tokens"} {
		if limit := gjson.GetBytes(data, name).Int(); limit > 0 {
			return int(limit)
		}
	}
	return 0
}

// ChatEmbedder converts a Genkit embedder, for long-term memory. options are
// the embedder's own, as for [ai.WithConfig], and may be nil.
func ChatEmbedder(embedder ai.Embedder, options any) chat.Embedder {
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		if embedder == nil {
			return nil, errors.New("winnowgenkit: the embedder is nil")
		}
		if len(texts) == 0 {
			return nil, nil
		}
		req := &ai.EmbedRequest{Options: options}
		for _, text := range texts {
			req.Input = append(req.Input, ai.DocumentFromText(text, nil))
		}
		resp, err := embedder.Embed(ctx, req)
		if err != nil {
			return nil, err
		}
		var vectors [][]float32
		for _, e := range cmp.Or(resp, &ai.EmbedResponse{}).Embeddings {
			if e != nil {
				vectors = append(vectors, e.Embedding)
			}
		}
		if len(vectors) != len(texts) {
			return nil, fmt.Errorf("winnowgenkit: embedder %q returned %d vectors for %d texts", embedder.Name(), len(vectors), len(texts))
		}
		return vectors, nil
	}
}
