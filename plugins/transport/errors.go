package transport

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/winnow/winnow/internal/rawjson"
	"github.com/winnow/winnow/wire"
)

type hookErrorKey struct{}

// HookError returns the error with which a hook stopped a call, if resp is the
// response that a [Transport] made of it, and otherwise nil. The errors of the
// OpenAI and Anthropic SDKs have the response in a field.
func HookError(resp *http.Response) error {
	if resp == nil || resp.Request == nil {
		return nil
	}
	err, _ := resp.Request.Context().Value(hookErrorKey{}).(error)
	return err
}

// refuse returns err as the provider would word a bad request. Returned as an
// error, SDKs would take it for a broken connection, and try again.
func refuse(req *http.Request, format wire.Format, err error) *http.Response {
	message := rawjson.Quote("winnow: " + err.Error())
	body := `{"type":"error","error":{"type":"invalid_request_error","code":"winnow_hook","message":` + message + `}}`
	if format == wire.Gemini {
		body = `{"error":{"code":400,"status":"INVALID_ARGUMENT","message":` + message + `}}`
	}
	return &http.Response{
		Status: "400 Bad Request", StatusCode: http.StatusBadRequest,
		Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header:        http.Header{"Content-Type": {"application/json"}, "X-Should-Retry": {"false"}},
		Body:          io.NopCloser(strings.NewReader(body)),
		ContentLength: int64(len(body)),
		Request:       req.WithContext(context.WithValue(req.Context(), hookErrorKey{}, err)),
	}
}

// maxErrorText is how much of a provider's error is quoted. Some echo the whole request.
const maxErrorText = 4 << 10

func statusError(req *http.Request, resp *http.Response, body []byte) error {
	return redacted(req, fmt.Sprintf("the provider answered %d: %s", resp.StatusCode, strings.TrimSpace(string(body))))
}

// minSecret is the length below which a key is a stand-in, such as local servers
// take, and replacing it would garble the text.
const minSecret = 8

// redacted returns the error that says text, without req's credentials. Providers
// quote those in their errors, and hooks log the errors that they see.
func redacted(req *http.Request, text string) error {
	authorization := req.Header.Get("Authorization")
	secrets := []string{
		authorization[strings.LastIndexByte(authorization, ' ')+1:], req.URL.Query().Get("key"),
		req.Header.Get("X-Api-Key"), req.Header.Get("Api-Key"), req.Header.Get("X-Goog-Api-Key"),
	}
	for _, secret := range secrets {
		if len(secret) >= minSecret {
			text = strings.ReplaceAll(text, secret, "[redacted]")
		}
	}
	if len(text) > maxErrorText {
		text = strings.ToValidUTF8(text[:maxErrorText], "") + "…"
	}
	return errors.New(text)
}
