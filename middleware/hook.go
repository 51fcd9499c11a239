package middleware

import (
	"context"

	"github.com/winnow/winnow/chat"
)

// A Hook runs around every model call. Its methods may be called concurrently,
// and must not change the requests and responses that they are given.
//
// A hook may also implement [ToolObserver], [ToolProvider], [Recoverer] and
// [ErrorHandler].
type Hook interface {
	// BeforeModel returns the request to send: req itself, or a copy made by
	// [chat.Request.Derive]. An error stops the call, so a hook absorbs the
	// failures that the call can go on without.
	BeforeModel(ctx context.Context, req *chat.Request) (*chat.Request, error)

	// AfterResponse runs once for each successful call, with the request as it
	// was sent. An error is reported, and never discards the reply.
	AfterResponse(ctx context.Context, req *chat.Request, resp *chat.Response) error
}

// A ToolObserver is a hook that wants to see tool results.
type ToolObserver interface {
	// AfterTool runs before BeforeModel, for each result that follows the last
	// assistant message. It sees a result again if the caller repeats the
	// request. An error is reported, and the call goes on.
	AfterTool(ctx context.Context, call chat.ToolCall, result chat.ToolResult) error
}

// A Recoverer is a hook that can answer a provider's rejection.
type Recoverer interface {
	// Recover takes the place of BeforeModel for the one retry, and receives
	// the same request as BeforeModel would.
	Recover(ctx context.Context, req *chat.Request, rejection Rejection) (*chat.Request, error)
}

// An ErrorHandler is a hook that takes the errors which do not stop a call:
// those of AfterResponse and AfterTool, from any hook in its chain. Without
// one, they go to [log/slog.Default].
type ErrorHandler interface {
	HandleError(ctx context.Context, err error)
}

// BeforeFunc is a hook that only changes requests.
type BeforeFunc func(ctx context.Context, req *chat.Request) (*chat.Request, error)

// BeforeModel calls f.
func (f BeforeFunc) BeforeModel(ctx context.Context, req *chat.Request) (*chat.Request, error) {
	return f(ctx, req)
}

// AfterResponse does nothing.
func (BeforeFunc) AfterResponse(context.Context, *chat.Request, *chat.Response) error { return nil }

// AfterFunc is a hook that only watches responses.
type AfterFunc func(ctx context.Context, req *chat.Request, resp *chat.Response) error

// BeforeModel returns req.
func (AfterFunc) BeforeModel(_ context.Context, req *chat.Request) (*chat.Request, error) {
	return req, nil
}

// AfterResponse calls f.
func (f AfterFunc) AfterResponse(ctx context.Context, req *chat.Request, resp *chat.Response) error {
	return f(ctx, req, resp)
}

// AfterToolFunc is a hook that only watches tool results.
type AfterToolFunc func(ctx context.Context, call chat.ToolCall, result chat.ToolResult) error

// BeforeModel returns req.
func (AfterToolFunc) BeforeModel(_ context.Context, req *chat.Request) (*chat.Request, error) {
	return req, nil
}

// AfterResponse does nothing.
func (AfterToolFunc) AfterResponse(context.Context, *chat.Request, *chat.Response) error { return nil }

// AfterTool calls f.
func (f AfterToolFunc) AfterTool(ctx context.Context, call chat.ToolCall, result chat.ToolResult) error {
	return f(ctx, call, result)
}
