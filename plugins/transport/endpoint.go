package transport

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/wire"
)

// An Endpoint says how to reach one model.
type Endpoint struct {
	// Format is the API that it speaks. The default is [wire.OpenAI].
	Format wire.Format
	// BaseURL includes the API's version, as in "http://localhost:11434/v1". The
	// default is the provider's own.
	BaseURL string
	// APIKey is sent in the header that the API names, unless it is empty.
	APIKey string
	// Model is the model's name. It takes the place of a request's own.
	Model string
	// Header is added to each request.
	Header http.Header
	// Client sends the requests. Nil means [http.DefaultClient].
	Client *http.Client
}

// apis holds each format's address, and the header and prefix of its key.
var apis = map[wire.Format]struct{ baseURL, path, keyHeader, keyPrefix string }{
	wire.OpenAI:    {"https://api.openai.com/v1", "chat/completions", "Authorization", "Bearer "},
	wire.Responses: {"https://api.openai.com/v1", "responses", "Authorization", "Bearer "},
	wire.Anthropic: {"https://api.anthropic.com/v1", "messages", "X-Api-Key", ""},
	wire.Gemini:    {"https://generativelanguage.googleapis.com/v1beta", "models/MODEL:generateContent", "X-Goog-Api-Key", ""},
}

const anthropicVersion = "2023-06-01"

// Model returns the model at e, for a summariser or a loop of your own. It makes
// one request for each call, does not stream, and waits as long as the context
// allows. Its errors hold the provider's words and never the key.
func Model(e Endpoint) chat.Model {
	e.Format = cmp.Or(e.Format, wire.OpenAI)
	return func(ctx context.Context, req *chat.Request) (*chat.Response, error) {
		if req == nil {
			return nil, errors.New("the request is nil")
		}
		req = req.Derive(req.Messages)
		if req.Model = cmp.Or(e.Model, req.Model); req.Model == "" {
			return nil, errNoModel
		}
		body, err := e.Format.EncodeRequest(req)
		if err != nil {
			return nil, err
		}
		var resp *chat.Response
		path := strings.Replace(apis[e.Format].path, "MODEL", strings.TrimPrefix(req.Model, "models/"), 1)
		err = e.post(ctx, path, body, func(answer []byte) (err error) {
			resp, err = e.Format.DecodeResponse(answer)
			return err
		})
		return resp, err
	}
}

var errNoModel = errors.New("no model is named: set Endpoint.Model")

// embedBatch is how many texts go in one request. It trades round trips against
// the limits of the strictest compatible servers.
const embedBatch = 96

// Embedder returns the embedding model at e, which must serve OpenAI's embeddings API.
func Embedder(e Endpoint) chat.Embedder {
	e.Format = cmp.Or(e.Format, wire.OpenAI)
	return func(ctx context.Context, texts []string) ([][]float32, error) {
		if e.Format != wire.OpenAI && e.Format != wire.Responses {
			return nil, fmt.Errorf("no embeddings in the %s format: use an OpenAI-compatible endpoint", e.Format)
		}
		if e.Model == "" {
			return nil, errNoModel
		}
		vectors := make([][]float32, 0, len(texts))
		for batch := range slices.Chunk(texts, embedBatch) {
			more, err := e.embed(ctx, batch)
			if err != nil {
				return nil, err
			}
			vectors = append(vectors, more...)
		}
		return vectors, nil
	}
}

func (e Endpoint) embed(ctx context.Context, texts []string) ([][]float32, error) {
	body, _ := json.Marshal(map[string]any{"model": e.Model, "input": texts}) // strings always encode
	type item struct {
		Index     int
		Embedding []float32
	}
	var answer struct{ Data []item }
	if err := e.post(ctx, "embeddings", body, func(body []byte) error { return json.Unmarshal(body, &answer) }); err != nil {
		return nil, err
	}
	slices.SortStableFunc(answer.Data, func(a, b item) int { return cmp.Compare(a.Index, b.Index) })
	var vectors [][]float32
	for _, item := range answer.Data {
		if len(item.Embedding) > 0 {
			vectors = append(vectors, item.Embedding)
		}
	}
	if len(vectors) != len(texts) {
		return nil, fmt.Errorf("the provider returned %d vectors for %d texts", len(vectors), len(texts))
	}
	return vectors, nil
}

// post sends body to path, and gives a successful answer to decode.
func (e Endpoint) post(ctx context.Context, path string, body []byte, decode func([]byte) error) error {
	req, err := e.request(ctx, path, body)
	if err != nil {
		return err
	}
	resp, err := cmp.Or(e.Client, http.DefaultClient).Do(req)
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return fmt.Errorf("calling %s: %w", req.URL.Host, failed.Err) // the rest of a URL may hold a key
	} else if err != nil {
		return err
	}
	answer, err := peek(resp)
	defer resp.Body.Close()
	if err == nil {
		answer, err = unpack(resp.Header, answer)
	}
	switch {
	case err != nil:
		return fmt.Errorf("reading the response: %w", err)
	case resp.StatusCode/100 != 2:
		return cmp.Or(HookError(resp), statusError(req, resp, answer))
	}
	if err := decode(answer); err != nil {
		return redacted(req, err.Error())
	}
	return nil
}

func (e Endpoint) request(ctx context.Context, path string, body []byte) (*http.Request, error) {
	api := apis[e.Format]
	base, err := url.Parse(cmp.Or(e.BaseURL, api.baseURL))
	if err != nil || base.Host == "" {
		return nil, errors.New(`Endpoint.BaseURL is not a URL such as "http://localhost:11434/v1"`)
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, base.JoinPath(path).String(), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	req.Header.Set("Content-Type", "application/json")
	if e.APIKey != "" {
		req.Header.Set(api.keyHeader, api.keyPrefix+e.APIKey)
	}
	if e.Format == wire.Anthropic {
		req.Header.Set("Anthropic-Version", anthropicVersion)
	}
	for name, values := range e.Header {
		req.Header[http.CanonicalHeaderKey(name)] = values
	}
	return req, nil
}
