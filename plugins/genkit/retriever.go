package winnowgenkit

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/firebase/genkit/go/ai"
	"github.com/firebase/genkit/go/genkit"

	"github.com/winnow/winnow/memory"
)

// DefineRetriever registers, under a name such as "winnow/memory", a retriever
// of what [memory.Memory.Recall] finds for the user in the context's scope. Each
// hit is a document that says its source and date, with the metadata "id",
// "layer", "session", "time" and "confidence". It takes no options.
func DefineRetriever(g *genkit.Genkit, name string, m *memory.Memory) (ai.Retriever, error) {
	switch {
	case g == nil || name == "" || m == nil:
		return nil, errors.New("winnowgenkit: DefineRetriever needs a Genkit instance, a name and a memory")
	case genkit.LookupRetriever(g, name) != nil:
		return nil, fmt.Errorf("winnowgenkit: there is already a retriever %q: choose another name", name)
	}
	return genkit.DefineRetriever(g, name, nil, func(ctx context.Context, req *ai.RetrieverRequest) (*ai.RetrieverResponse, error) {
		recalled, err := m.Recall(ctx, queryText(req))
		if err != nil {
			return nil, err
		}
		documents := make([]*ai.Document, len(recalled.Hits))
		for i, hit := range recalled.Hits {
			documents[i] = ai.DocumentFromText(hit.String(), map[string]any{
				"id": hit.ID, "layer": string(hit.Layer), "session": hit.Session, "time": hit.Time.Format(time.RFC3339), "confidence": hit.Confidence,
			})
		}
		return &ai.RetrieverResponse{Documents: documents}, nil
	}), nil
}

func queryText(req *ai.RetrieverRequest) string {
	if req == nil || req.Query == nil {
		return ""
	}
	var texts []string
	for _, part := range req.Query.Content {
		if part != nil && part.IsText() {
			texts = append(texts, part.Text)
		}
	}
	return strings.Join(texts, "\n")
}
