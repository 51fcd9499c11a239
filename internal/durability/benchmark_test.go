package durability

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/store"
)

// BenchmarkSaveTurn saves a tool result and then a reply to SQLite, through the hook.
func BenchmarkSaveTurn(b *testing.B) {
	const growth = 50 // steps before the conversation starts again at its length
	for _, messages := range []int{10, 1000, 10_000} {
		b.Run(fmt.Sprint(messages, " messages"), func(b *testing.B) {
			rec, ctx := recorder(b, open(b, newFile(b))), inSession(b.Context(), "audit")
			history := run(messages/2 + growth)
			for i := 0; b.Loop(); i = (i + 1) % growth {
				if i == 0 {
					b.StopTimer()
					require.NoError(b, rec.Delete(ctx))
					_, err := rec.Save(ctx, history[:messages+1])
					require.NoError(b, err)
					b.StartTimer()
				}
				n := messages + 2 + 2*i
				_, err := middleware.Call(ctx, rec, &chat.Request{Messages: slices.Clip(history[:n])}, replying(history[n]))
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkAppendTurn saves the same turn without the hook, and so compares no history.
func BenchmarkAppendTurn(b *testing.B) {
	for _, messages := range []int{10, 10_000} {
		b.Run(fmt.Sprint(messages, " messages"), func(b *testing.B) {
			rec, ctx := recorder(b, open(b, newFile(b))), inSession(b.Context(), "audit")
			_, err := rec.Save(ctx, run(messages/2))
			require.NoError(b, err)
			call, result := step(0)
			for b.Loop() {
				_, err := rec.Append(ctx, call, result)
				require.NoError(b, err)
			}
		})
	}
}

// BenchmarkResume loads 1,000 messages, saved turn by turn, with nothing cached.
func BenchmarkResume(b *testing.B) {
	for name, keys := range map[string][]store.Key{"plain": nil, "encrypted": {store.NewKey()}} {
		st, ctx, history := open(b, newFile(b), keys...), inSession(b.Context(), "audit"), run(500)
		rec := recorder(b, st)
		for n := 2; n < len(history); n += 2 {
			_, err := middleware.Call(ctx, rec, &chat.Request{Messages: history[:n]}, replying(history[n]))
			require.NoError(b, err)
		}
		for _, snapshot := range []bool{false, true} {
			b.Run(fmt.Sprintf("%s/snapshot=%t", name, snapshot), func(b *testing.B) {
				for b.Loop() {
					c, err := recorder(b, st).Resume(ctx)
					require.NoError(b, err)
					require.Len(b, c.Messages, 1000)
					if snapshot {
						require.NotEmpty(b, c.Snapshot().Goal)
					}
				}
			})
		}
	}
}
