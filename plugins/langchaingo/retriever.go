package winnowlangchain

import (
	"context"
	"errors"

	"github.com/tmc/langchaingo/schema"

	"github.com/winnow/winnow/memory"
)

// Retriever returns a retriever of what [memory.Memory.Recall] finds for the
// user in the context's scope. Each hit is a document that says its source and
// date. Its score is the hit's confidence, and its metadata "id", "layer",
// "session" and "time".
func Retriever(m *memory.Memory) schema.Retriever { return retriever{m} }

type retriever struct{ memory *memory.Memory }

func (r retriever) GetRelevantDocuments(ctx context.Context, query string) ([]schema.Document, error) {
	if r.memory == nil {
		return nil, errors.New("the retriever's memory is nil")
	}
	recalled, err := r.memory.Recall(ctx, query)
	if err != nil {
		return nil, err
	}
	documents := make([]schema.Document, len(recalled.Hits))
	for i, hit := range recalled.Hits {
		documents[i] = schema.Document{
			PageContent: hit.String(),
			Score:       float32(hit.Confidence),
			Metadata:    map[string]any{"id": hit.ID, "layer": string(hit.Layer), "session": hit.Session, "time": hit.Time},
		}
	}
	return documents, nil
}
