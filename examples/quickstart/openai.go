package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/wire"
)

// openAIModel returns a model that calls the Chat Completions API under baseURL.
func openAIModel(baseURL, key string) chat.Model {
	client := &http.Client{Timeout: 5 * time.Minute}
	url := strings.TrimSuffix(baseURL, "/") + "/chat/completions"

	return func(ctx context.Context, view *chat.Request) (*chat.Response, error) {
		body, err := wire.OpenAI.EncodeRequest(view)
		if err != nil {
			return nil, err
		}
		req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
		if err != nil {
			return nil, err
		}
		req.Header.Set("Content-Type", "application/json")
		if key != "" {
			req.Header.Set("Authorization", "Bearer "+key)
		}
		resp, err := client.Do(req)
		if err != nil {
			return nil, err
		}
		defer resp.Body.Close()
		if body, err = io.ReadAll(resp.Body); err != nil {
			return nil, err
		}
		if resp.StatusCode != http.StatusOK {
			// If the body says that the request was too long, the manager compacts and tries again.
			return nil, fmt.Errorf("the server answered %s: %.1000s", resp.Status, bytes.TrimSpace(body))
		}
		return wire.OpenAI.DecodeResponse(body)
	}
}
