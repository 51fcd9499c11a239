package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"
	"sync"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/wire"
)

// A stream is a response's body that keeps a copy of what the caller reads. It
// calls end once, with that copy and with the error that ended the reading: nil
// if the caller closed it first.
type stream struct {
	body io.ReadCloser
	end  func(body []byte, err error)

	mu    sync.Mutex // Close may interrupt Read
	seen  []byte
	ended bool
}

func (s *stream) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	if !s.keep(p[:n]) {
		s.finish(errTooLarge)
	} else if err != nil {
		s.finish(err)
	}
	return n, err
}

func (s *stream) Close() error {
	err := s.body.Close()
	s.finish(nil)
	return err
}

// keep reports whether there was room for p.
func (s *stream) keep(p []byte) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.ended {
		s.seen = append(s.seen, p...)
	}
	return len(s.seen) <= maxBody
}

func (s *stream) finish(err error) {
	s.mu.Lock()
	seen, ended := s.seen, s.ended
	s.seen, s.ended = nil, true
	s.mu.Unlock()
	if !ended {
		s.end(seen, err)
	}
}

func isEventStream(resp *http.Response) bool {
	return strings.HasPrefix(resp.Header.Get("Content-Type"), "text/event-stream")
}

// openStream returns the error that the stream opens with, if it does. Gateways
// answer 200 before they have asked the model, and report its refusal so.
func (c *call) openStream(out *http.Request) error {
	if !isEventStream(c.resp) {
		return nil
	}
	event := peekEvent(c.resp)
	if _, err := c.format.DecodeResponse(event); err == nil || errors.Is(err, wire.ErrIncomplete) {
		return nil
	}
	return unreadable{statusError(out, c.resp, event)}
}

// maxHead is how much of a stream may be held back while its first event is
// awaited. An error is far shorter.
const maxHead = 64 << 10

// peekEvent returns the first line of data in resp's stream, or nil if there is
// none near its start. It leaves the body to be read again with the same outcome.
func peekEvent(resp *http.Response) []byte {
	if encoding := encodingOf(resp.Header); encoding != "" && encoding != "identity" {
		return nil
	}
	var head bytes.Buffer
	lines := bufio.NewReader(io.TeeReader(io.LimitReader(resp.Body, maxHead), &head))
	var line []byte
	var err error
	for err == nil && !bytes.HasPrefix(line, []byte("data:")) {
		line, err = lines.ReadBytes('\n')
	}
	rest := io.Reader(resp.Body)
	if err != nil && !errors.Is(err, io.EOF) {
		rest = failingReader{err}
	}
	resp.Body = readCloser{io.MultiReader(&head, rest), resp.Body}
	if !bytes.HasPrefix(line, []byte("data:")) {
		return nil
	}
	return line
}

// endStream gives the hook the reply in body, if that is whole. The reading ended with readErr.
func (c *call) endStream(ctx context.Context, sent *chat.Request, body []byte, readErr error) {
	var reply *chat.Response
	body, err := unpack(c.resp.Header, body)
	if err == nil || errors.Is(err, io.ErrUnexpectedEOF) {
		reply, err = c.format.DecodeResponse(body)
	}
	switch {
	case err == nil:
		middleware.Finish(ctx, c.transport.Hook, sent, reply)
	case errors.Is(readErr, errTooLarge):
		c.transport.fail(ctx, "read the response", readErr)
	case !errors.Is(readErr, io.EOF) && (len(body) == 0 || errors.Is(err, wire.ErrIncomplete)):
		// The caller stopped reading, or has met the same error.
	default:
		c.transport.fail(ctx, "read the response", redacted(c.req, err.Error()))
	}
}
