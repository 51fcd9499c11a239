package transport

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/wire"
)

// A call is one model call on its way through a [Transport].
type call struct {
	transport *Transport
	route
	req *http.Request
	raw []byte // req's body

	body    *wire.Body
	history *chat.Request

	attempts int
	resp     *http.Response // the provider's latest answer
	reply    *chat.Response // what resp holds, unless it is a stream
}

func (c *call) parse() error {
	text, err := unpack(c.req.Header, c.raw)
	if err != nil {
		return err
	}
	if c.body, err = c.format.Parse(text); err != nil {
		return err
	}
	history := *c.body.Request()
	history.Model = cmp.Or(history.Model, c.model)
	c.history = &history
	c.stream = c.stream || gjson.GetBytes(history.Native.JSON, "stream").Bool()
	return nil
}

func (c *call) do() (*http.Response, error) {
	ctx := c.req.Context()
	sent, err := middleware.Send(ctx, c.transport.Hook, c.history, c.send)
	switch {
	case err == nil && c.stream:
		// The reply is whole by the time that this runs, whatever has become of ctx.
		c.resp.Body = &stream{body: c.resp.Body, end: func(body []byte, err error) { c.endStream(context.WithoutCancel(ctx), sent, body, err) }}
	case err == nil:
		middleware.Finish(ctx, c.transport.Hook, sent, c.reply)
	case ctx.Err() != nil:
		c.discard()
		return nil, context.Cause(ctx)
	case c.resp != nil:
		if unread, ok := errors.AsType[unreadable](err); ok {
			c.transport.fail(ctx, "read the response", unread.error)
		}
	case c.attempts > 0:
		return nil, err
	default:
		return refuse(c.req, c.format, err), nil
	}
	return c.resp, nil
}

// An unreadable is the error for a response that claims success and holds no reply.
type unreadable struct{ error }

// send makes one attempt. Its error holds the provider's words, by which
// [middleware.Send] decides whether to make another.
func (c *call) send(view *chat.Request) error {
	out, err := c.request(view)
	if err != nil {
		return middleware.Final(err)
	}
	c.attempts++
	resp, err := c.transport.base().RoundTrip(out)
	if err != nil {
		return middleware.Final(err)
	}
	c.discard()
	if c.resp = resp; resp.Body == nil {
		resp.Body = http.NoBody
	}
	ok := resp.StatusCode/100 == 2
	if c.stream = c.stream || ok && isEventStream(resp); ok && c.stream {
		return c.openStream(out)
	}
	body, err := peek(resp)
	if err != nil {
		return middleware.Final(err) // the caller meets it too, on reading the body
	}
	if body, err = unpack(resp.Header, body); !ok {
		return statusError(out, resp, body)
	}
	if err == nil {
		c.reply, err = c.format.DecodeResponse(body)
	}
	if err != nil {
		return unreadable{redacted(out, err.Error())}
	}
	return nil
}

func (c *call) discard() {
	if c.resp != nil {
		_ = c.resp.Body.Close() // nobody will read it
	}
}

// request returns the HTTP request that carries view.
func (c *call) request(view *chat.Request) (*http.Request, error) {
	if c.transport.CacheBreakpoints && c.format == wire.Anthropic {
		view = withBreakpoints(view)
	}
	if same(view, c.history) {
		return c.attempt(c.raw), nil
	}
	// Where only the URL names the model, that is where it changes.
	model, inURL := view.Model, c.body.Request().Model == "" && c.model != ""
	if inURL {
		view = view.Derive(view.Messages)
		view.Model = ""
	}
	body, err := c.body.Encode(view)
	if err != nil {
		return nil, fmt.Errorf("encoding the view: %w", err)
	}
	out := c.attempt(pack(c.req.Header, body))
	for _, checksum := range []string{"Content-Md5", "Content-Digest", "Digest"} {
		out.Header.Del(checksum)
	}
	if inURL && model != "" && model != c.model {
		path := out.URL.Path
		out.URL.Path, out.URL.RawPath = path[:c.modelAt]+model+path[c.modelAt+len(c.model):], ""
	}
	return out, nil
}

func (c *call) attempt(body []byte) *http.Request {
	out := withBody(c.req, body)
	// Under the same key, a server would repeat its refusal of the first attempt.
	if key := out.Header.Get("Idempotency-Key"); key != "" && c.attempts > 0 {
		out.Header.Set("Idempotency-Key", key+"-retry")
	}
	return out
}

// same reports whether a and b say the same to a provider.
func same(a, b *chat.Request) bool {
	return a.Model == b.Model && a.MaxOutputTokens == b.MaxOutputTokens &&
		slices.EqualFunc(a.Messages, b.Messages, chat.Message.Equal) && slices.EqualFunc(a.Documents, b.Documents, chat.Part.Equal) &&
		reflect.DeepEqual(a.Tools, b.Tools) && reflect.DeepEqual(a.Native, b.Native)
}
