package contextmgr_test

import (
	"context"
	"fmt"
	"go/build"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/tokens"
)

// longHistory returns n messages of about 2 kB each: an agent that reads Go's own source.
func longHistory(b *testing.B, n int) []chat.Message {
	const resultBytes = 4000
	root := filepath.Join(build.Default.GOROOT, "src")
	paths, err := filepath.Glob(filepath.Join(root, "*", "*.go"))
	require.NoError(b, err)
	more, _ := filepath.Glob(filepath.Join(root, "*", "*", "*.go"))
	history := []chat.Message{chat.System("You are a careful engineer."), chat.User(task)}
	for _, path := range append(paths, more...) {
		data, err := os.ReadFile(path)
		require.NoError(b, err)
		for chunk := range slices.Chunk(data[:min(len(data), 8*resultBytes)], resultBytes) {
			if len(history) >= n {
				return history
			}
			if len(chunk) == resultBytes {
				call := toolCall(fmt.Sprint("call_", len(history)), "read_file", "path", strings.TrimPrefix(path, root))
				history = append(history, chat.Assistant("Next I will read on in "+filepath.Base(path)+".", call),
					chat.Result(call, strings.ToValidUTF8(string(chunk), "")))
			}
		}
	}
	b.Fatalf("Go's source gives only %d messages", len(history))
	return nil
}

func answer(context.Context, *chat.Request) (*chat.Response, error) {
	return &chat.Response{Message: chat.Assistant("ok")}, nil
}

func quietManager(b *testing.B, cfg contextmgr.Config) *contextmgr.Manager {
	m, err := contextmgr.New(cfg)
	require.NoError(b, err)
	return m
}

// A knownHistory has been through its manager, and has room for one more round.
type knownHistory struct {
	hook     middleware.Hook
	messages []chat.Message
}

func know(b *testing.B, m *contextmgr.Manager, history []chat.Message) knownHistory {
	_, err := m.BeforeModel(b.Context(), &chat.Request{Messages: history, Tools: middleware.Definitions(m)})
	require.NoError(b, err)
	return knownHistory{m, slices.Grow(slices.Clone(history), 2)}
}

// step makes a call with a round of 2 kB that the manager has not seen.
func (k knownHistory) step(ctx context.Context, n int64) error {
	call := chat.ToolCall{ID: "new", Name: "read_file", Arguments: fmt.Sprintf(`{"path":"new%d.go"}`, n)}
	output := fmt.Sprint(n, k.messages[3].Text()[:2000])
	req := &chat.Request{Messages: append(k.messages, chat.Assistant("", call), chat.Result(call, output)), Tools: middleware.Definitions(k.hook)}
	_, err := middleware.Call(ctx, k.hook, req, answer)
	return err
}

func BenchmarkCall(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		b.Run(fmt.Sprint("messages=", n), func(b *testing.B) {
			known := know(b, quietManager(b, contextmgr.Config{Window: 128_000}), longHistory(b, n))
			for i := int64(0); b.Loop(); i++ {
				if err := known.step(b.Context(), i); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
	b.Run("peer=tiktoken-go recount", func(b *testing.B) {
		counter, err := tokens.NewTiktoken("o200k_base")
		require.NoError(b, err)
		req := &chat.Request{Messages: longHistory(b, 1000)}
		for b.Loop() {
			tokens.Request(counter, req)
		}
	})
}

// Run it with -cpu 1,2.
func BenchmarkCallParallel(b *testing.B) {
	m, history := quietManager(b, contextmgr.Config{Window: 128_000}), longHistory(b, 1000)
	conversations := make(chan knownHistory, runtime.GOMAXPROCS(0))
	for i := range cap(conversations) {
		history[1] = chat.User(fmt.Sprint(task, i))
		conversations <- know(b, m, history)
	}
	var n atomic.Int64
	b.ResetTimer()
	b.RunParallel(func(pb *testing.PB) {
		for known := <-conversations; pb.Next(); {
			if err := known.step(b.Context(), n.Add(1)); err != nil {
				b.Error(err)
			}
		}
	})
}

func BenchmarkCompaction(b *testing.B) {
	for _, n := range []int{1000, 10_000} {
		for _, window := range []int{32_000, 128_000} {
			b.Run(fmt.Sprintf("messages=%d/window=%d", n, window), func(b *testing.B) {
				m := quietManager(b, contextmgr.Config{Window: window})
				req := &chat.Request{Messages: know(b, m, longHistory(b, n)).messages, Tools: middleware.Definitions(m)}
				for i := 0; b.Loop(); i++ {
					// Each session has its own checkpoints, so each call compacts from nothing.
					view, err := m.BeforeModel(chat.WithScope(b.Context(), chat.Scope{Session: fmt.Sprint(i)}), req)
					if err != nil || report(view).Compaction == "" {
						b.Fatal("no compaction:", err)
					}
				}
			})
		}
	}
}

// BenchmarkFirstSight is the cost of a history that this process has never seen, as after a restart.
func BenchmarkFirstSight(b *testing.B) {
	history := longHistory(b, 1000)
	for b.Loop() {
		know(b, quietManager(b, contextmgr.Config{Window: 128_000}), history)
	}
}
