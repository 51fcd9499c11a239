package transport

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"strings"
)

// maxBody is the most that a compressed body may unpack to, and the most that is
// kept of a response. It is far above any reply, and bounds what a bad one can cost.
const maxBody = 256 << 20

var errTooLarge = fmt.Errorf("the body is larger than %d MiB", maxBody>>20)

func readBody(req *http.Request) ([]byte, error) {
	defer req.Body.Close()
	var body bytes.Buffer
	body.Grow(int(min(max(req.ContentLength, 0), maxBody)) + bytes.MinRead)
	if _, err := body.ReadFrom(req.Body); err != nil {
		return nil, fmt.Errorf("reading the request's body: %w", err)
	}
	return body.Bytes(), nil
}

// withBody returns a copy of req that sends body, again if need be.
func withBody(req *http.Request, body []byte) *http.Request {
	out := req.Clone(req.Context())
	out.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(body)), nil }
	out.Body, _ = out.GetBody()
	out.ContentLength, out.TransferEncoding = int64(len(body)), nil
	out.Header.Del("Content-Length")
	return out
}

// peek reads resp's body, up to maxBody, and leaves it to be read again with the
// same outcome.
func peek(resp *http.Response) ([]byte, error) {
	original := resp.Body
	body, err := io.ReadAll(io.LimitReader(original, maxBody))
	if len(body) == maxBody {
		resp.Body = readCloser{io.MultiReader(bytes.NewReader(body), original), original}
		return nil, errTooLarge
	}
	_ = original.Close() // all that it had to say has been read
	resp.Body = io.NopCloser(bytes.NewReader(body))
	if err != nil {
		resp.Body = io.NopCloser(io.MultiReader(resp.Body, failingReader{err}))
	}
	return body, err
}

type readCloser struct {
	io.Reader
	io.Closer
}

type failingReader struct{ err error }

func (r failingReader) Read([]byte) (int, error) { return 0, r.err }

func encodingOf(header http.Header) string { return strings.ToLower(header.Get("Content-Encoding")) }

// unpack undoes the encoding that header names. Of a body that is cut off it
// returns what there is, and [io.ErrUnexpectedEOF].
func unpack(header http.Header, body []byte) ([]byte, error) {
	switch encoding := encodingOf(header); encoding {
	case "", "identity":
		return body, nil
	case "gzip":
	default:
		return nil, fmt.Errorf("content encoding %q is not supported: use gzip or none", encoding)
	}
	r, err := gzip.NewReader(bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if body, err = io.ReadAll(io.LimitReader(r, maxBody)); len(body) == maxBody {
		return nil, errTooLarge
	}
	return body, err
}

// pack undoes unpack.
func pack(header http.Header, body []byte) []byte {
	if encodingOf(header) != "gzip" {
		return body
	}
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, _ = w.Write(body) // writing to memory cannot fail
	_ = w.Close()
	return packed.Bytes()
}
