package transport

import (
	"net/http"
	"regexp"
	"strings"

	"github.com/winnow/winnow/wire"
)

// A route is what a request's URL says about the call.
type route struct {
	format wire.Format
	// model is the model's name, if the URL gives it, and modelAt its offset in the path.
	model   string
	modelAt int
	stream  bool // true if the URL asks for a stream; the body may ask too
}

// paths matches the ends of paths, since gateways and clouds add prefixes of their own.
var paths = map[wire.Format]*regexp.Regexp{
	wire.OpenAI:    regexp.MustCompile(`(?:/deployments/([^/]+))?/chat/completions$`),
	wire.Gemini:    regexp.MustCompile(`/([^/]+):(?:generate|streamGenerate)Content$`),
	wire.Anthropic: regexp.MustCompile(`/publishers/anthropic/models/([^/]+):(?:raw|streamRaw)Predict$`),
}

// routeOf reports whether req is a model call.
func routeOf(req *http.Request) (route, bool) {
	if req.Method != http.MethodPost || req.URL == nil || req.Body == nil || req.Body == http.NoBody {
		return route{}, false
	}
	path := strings.TrimSuffix(req.URL.Path, "/")
	for format, pattern := range paths {
		if m := pattern.FindStringSubmatchIndex(path); m != nil {
			start, end := max(m[2], 0), max(m[3], 0)
			r := route{format: format, model: path[start:end], modelAt: start, stream: strings.HasPrefix(path[end:], ":stream")}
			return r, r.model != "count-tokens" // which Vertex AI serves as if it were a model
		}
	}
	// Many APIs have a path that ends in /messages, OpenAI's threads among them.
	if strings.HasSuffix(path, "/v1/messages") || strings.HasSuffix(path, "/messages") && req.Header.Get("Anthropic-Version") != "" {
		return route{format: wire.Anthropic}, true
	}
	return route{}, false
}

// signed reports whether req has an AWS signature, which covers its body.
func signed(req *http.Request) bool {
	return strings.HasPrefix(req.Header.Get("Authorization"), "AWS4-")
}
