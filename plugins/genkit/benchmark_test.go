package winnowgenkit_test

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/firebase/genkit/go/ai"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/contextmgr"
	winnowgenkit "github.com/winnow/winnow/plugins/genkit"
)

// Tool outputs of about 4 kB each.
var outputShapes = []struct {
	name   string
	output func(step int) any
}{
	{"text", func(step int) any { return listing(step) }},
	{"map", func(step int) any {
		return object{"path": fmt.Sprintf("src/file%d.go", step), "ok": true, "lines": 70.0, "content": listing(step)}
	}},
	{"rows", func(step int) any {
		var rows []any
		text := listing(step)
		for i := range 20 {
			rows = append(rows, object{"id": float64(step*20 + i), "title": fmt.Sprint("Result ", i), "open": i%2 == 0, "snippet": text[i*57:][:145]})
		}
		return object{"rows": rows}
	}},
}

func listing(step int) string {
	var text strings.Builder
	for line := range 70 {
		fmt.Fprintf(&text, "%4d\tif err := handler%03d(ctx, request); err != nil {  }\n", line, step)
	}
	return text.String()
}

// BenchmarkKnownHistory measures a call on 1,000 known messages (2 MB) and one
// new round, through the middleware and a context manager, without the model.
func BenchmarkKnownHistory(b *testing.B) {
	for _, shape := range outputShapes {
		b.Run(shape.name, func(b *testing.B) {
			step := func(n int, output any) []*ai.Message {
				ref := fmt.Sprint("call_", n)
				return []*ai.Message{ai.NewModelMessage(callPart(ref, object{"path": fmt.Sprintf("src/file%d.go", n)})), toolMessage(resultPart(ref, output))}
			}
			history := []*ai.Message{ai.NewSystemTextMessage("You are a coding agent."), ai.NewUserTextMessage("Review every handler.")}
			for n := 0; len(history) < 1000; n++ {
				history = append(history, step(n, shape.output(n))...)
			}
			history = slices.Grow(history, 2)

			m, err := contextmgr.New(contextmgr.Config{Window: 128_000})
			require.NoError(b, err)
			generate := winnowgenkit.Middleware(m)(func(context.Context, *ai.ModelRequest, ai.ModelStreamCallback) (*ai.ModelResponse, error) {
				return &ai.ModelResponse{Message: ai.NewModelTextMessage("ok")}, nil
			})
			_, err = generate(b.Context(), &ai.ModelRequest{Messages: history}, nil)
			require.NoError(b, err)

			b.ReportAllocs()
			for n := len(history); b.Loop(); n++ {
				if _, err := generate(b.Context(), &ai.ModelRequest{Messages: append(history, step(n, shape.output(n))...)}, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
