package transport

import (
	"context"
	"errors"
	"io"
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
