package winnowgenkit

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/firebase/genkit/go/ai"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
)

// Middleware runs hook around every model call of a Generate, each tool turn
// included. The model gets the hook's view, and the response's History stays
// whole. Messages and parts that the hook leaves alone are the caller's own.
//
// The result is safe for concurrent use. Keep it rather than making one for
// each call, since it remembers the JSON of the tool results that it has seen.
func Middleware(hook middleware.Hook) ai.ModelMiddleware {
	return newAdapter(hook, "").wrap
}

type adapter struct {
	hook  middleware.Hook
	model string // Genkit does not tell a middleware which model it serves
	cache *jsonCache
}

func newAdapter(hook middleware.Hook, model string) adapter {
	return adapter{hook: hook, model: model, cache: newJSONCache(jsonCacheBytes)}
}

func (a adapter) wrap(next ai.ModelFunc) ai.ModelFunc {
	return func(ctx context.Context, req *ai.ModelRequest, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
		if req == nil {
			return nil, errors.New("winnowgenkit: the request is nil")
		}
		c, err := newCall(reader{a.cache, chat.ScopeFrom(ctx).User}, req)
		if err != nil {
			return nil, fmt.Errorf("winnowgenkit: %w", err)
		}
		c.request.Model = a.model

		var resp *ai.ModelResponse
		_, err = middleware.Call(ctx, a.hook, c.request, func(ctx context.Context, view *chat.Request) (_ *chat.Response, err error) {
			if resp, err = c.send(ctx, next, view, stream); err != nil {
				return nil, err
			}
			return c.response(resp)
		})
		if err != nil {
			return nil, err
		}
		// History is built from resp.Request, which plugins set to the view or leave
		// empty. It appends to the messages, so they must have no spare capacity.
		whole := *req
		whole.Messages = slices.Clip(req.Messages)
		resp.Request = &whole
		return resp, nil
	}
}

// send gives the view to the model, and forbids a retry once a chunk has reached the caller.
func (c *call) send(ctx context.Context, next ai.ModelFunc, view *chat.Request, stream ai.ModelStreamCallback) (*ai.ModelResponse, error) {
	req, err := c.native(view)
	if err != nil {
		return nil, middleware.Final(fmt.Errorf("winnowgenkit: the hook's view: %w", err))
	}
	var streamed atomic.Bool
	watched := stream
	if stream != nil {
		watched = func(ctx context.Context, chunk *ai.ModelResponseChunk) error {
			streamed.Store(true)
			return stream(ctx, chunk)
		}
	}
	resp, err := next(ctx, req, watched)
	switch {
	case err == nil:
		c.docs.adopt()
	case streamed.Load():
		err = middleware.Final(err)
	}
	return resp, err
}
