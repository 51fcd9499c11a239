package winnowgenkit

import (
	"encoding/base64"
	"fmt"
	"maps"
	"slices"

	"github.com/firebase/genkit/go/ai"
)

// The metadata keys that Genkit and its plugins give a meaning.
const (
	signatureKey = "signature"
	purposeKey   = "purpose"
	cacheKey     = "cache"
)

// mendAll checks that nothing in messages is nil, and mends their signatures in copies.
func mendAll(messages []*ai.Message) ([]*ai.Message, error) {
	mended := slices.Clone(messages)
	for i, m := range messages {
		if m == nil {
			return nil, fmt.Errorf("message %d is nil", i)
		}
		for j, p := range m.Content {
			if p == nil {
				return nil, fmt.Errorf("message %d: part %d is nil", i, j)
			}
			if part := mendSignature(p); part != p {
				mended[i] = withContent(m, slices.Clone(mended[i].Content))
				mended[i].Content[j] = part
			}
		}
	}
	return mended, nil
}

// mendSignature undoes what a trip through JSON does to a signed part, a trip
// that Genkit makes itself on every interrupt. The signature becomes a string,
// which the plugins do not send, and reasoning without text becomes text.
func mendSignature(p *ai.Part) *ai.Part {
	encoded, _ := p.Metadata[signatureKey].(string)
	if encoded == "" {
		return p
	}
	signature, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		return p
	}
	mended := *p
	mended.Metadata = maps.Clone(p.Metadata)
	mended.Metadata[signatureKey] = signature
	if p.IsText() && p.Text == "" {
		mended.Kind, mended.ContentType = ai.PartReasoning, plainText
	}
	return &mended
}

// dropStaleCache takes Gemini's explicit cache markers out of a view that no
// longer begins with the cached messages. The plugin would fail on a hash mismatch.
func dropStaleCache(view, history []*ai.Message) []*ai.Message {
	cached := 0
	for i, m := range history {
		if marker, _ := m.Metadata[cacheKey].(map[string]any); marker["ttlSeconds"] != nil {
			cached = i + 1
		}
	}
	if cached <= len(view) && slices.Equal(view[:cached], history[:cached]) {
		return view
	}
	for i, m := range view {
		if m.Metadata[cacheKey] != nil {
			view[i] = &ai.Message{Role: m.Role, Content: slices.Clone(m.Content), Metadata: maps.Clone(m.Metadata)}
			delete(view[i].Metadata, cacheKey)
		}
	}
	return view
}

func withContent(m *ai.Message, content []*ai.Part) *ai.Message {
	return &ai.Message{Role: m.Role, Content: content, Metadata: m.Metadata}
}
