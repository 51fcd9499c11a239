package transport

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/events"
	"github.com/winnow/winnow/middleware"
)

// A Transport is an [http.RoundTripper] that makes model calls through a hook,
// and passes every other request on untouched. It is safe for concurrent use, and
// its fields must not change once it is in use.
//
// A request that the hook leaves alone goes out byte for byte. Responses reach
// the caller as they came. A stream is handed over with its first event, which may
// be an error to retry, and is not held back after that. AfterResponse runs when a
// stream that holds a whole reply is read to its end or closed.
//
// If the hook stops a call, the caller gets a 400 response in the provider's own
// form, which no SDK retries. [HookError] returns the error behind it.
type Transport struct {
	// Hook runs around each model call. Nil means none.
	Hook middleware.Hook
	// Base sends the requests. Nil means [http.DefaultTransport].
	Base http.RoundTripper

	// CacheBreakpoints marks requests to Anthropic so that it caches them. The
	// caller's own markers stay, and count toward the limit of four.
	CacheBreakpoints bool

	// OnEvent and Logger are told of each request or response that could not be
	// read, and so passed without the hook. With neither, that goes to
	// [slog.Default]. No event holds a header or a URL.
	OnEvent func(context.Context, chat.Event)
	Logger  *slog.Logger
}

// Client returns an HTTP client whose [Transport] runs hook.
func Client(hook middleware.Hook) *http.Client {
	return &http.Client{Transport: &Transport{Hook: hook}}
}

// RoundTrip implements [http.RoundTripper].
func (t *Transport) RoundTrip(req *http.Request) (*http.Response, error) {
	route, ok := routeOf(req)
	if !ok || t.Hook == nil && !t.CacheBreakpoints {
		return t.base().RoundTrip(req)
	}
	if signed(req) {
		t.fail(req.Context(), "read the request", errors.New("its body is already signed: sign in the Transport's Base instead"))
		return t.base().RoundTrip(req)
	}
	raw, err := readBody(req)
	if err != nil {
		return nil, err
	}
	c := &call{transport: t, route: route, req: req, raw: raw}
	if err := c.parse(); err != nil {
		t.fail(req.Context(), "read the request", err)
		return t.base().RoundTrip(withBody(req, raw))
	}
	return c.do()
}

// CloseIdleConnections passes on [http.Client.CloseIdleConnections].
func (t *Transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base()}).CloseIdleConnections()
}

func (t *Transport) base() http.RoundTripper {
	if t.Base == nil {
		return http.DefaultTransport
	}
	return t.Base
}

func (t *Transport) fail(ctx context.Context, step string, err error) {
	events.Sink{Hook: "transport", Callback: t.OnEvent, Logger: t.Logger}.Fail(ctx, step, err)
}
