package durability

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

const window = 8000

// A summarizer never says the same twice, as a model would not.
type summarizer struct {
	calls atomic.Int32
	wait  func()
}

func (s *summarizer) Summarize(context.Context, contextmgr.SummaryRequest) (string, error) {
	n := s.calls.Add(1)
	if s.wait != nil {
		s.wait()
	}
	return fmt.Sprintf("Summary number %d: no shipment was late so far.", n), nil
}

func manager(t *testing.T, st *store.Store, s *summarizer) *contextmgr.Manager {
	m, err := contextmgr.New(contextmgr.Config{
		Window: window, Store: st, Summarizer: s, Levels: contextmgr.Levels{Emergency: math.Inf(1)},
		OnEvent: func(_ context.Context, e chat.Event) { assert.NoError(t, e.Err) },
	})
	require.NoError(t, err)
	return m
}

// view makes a model call, and returns what the model was sent.
func view(ctx context.Context, t *testing.T, hook middleware.Hook, history []chat.Message, reply chat.Message) string {
	var sent []byte
	_, err := middleware.Call(ctx, hook, &chat.Request{Messages: history}, func(_ context.Context, req *chat.Request) (_ *chat.Response, err error) {
		sent, err = json.Marshal(req.Messages)
		return &chat.Response{Message: reply}, err
	})
	assert.NoError(t, err)
	return string(sent)
}

func TestAReplicaThatRestartsEveryTurnSendsTheSameViews(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, location string) {
		ctx, key := inSession(t.Context(), "audit"), store.NewKey()
		var steadySummaries, restartedSummaries summarizer
		steady := manager(t, store.InMemory(0), &steadySummaries)
		for n := range 25 {
			st := open(t, location, key)
			rec, history := recorder(t, st), run(0)
			if n > 0 {
				c, err := rec.Resume(ctx)
				require.NoError(t, err)
				_, result := step(n - 1)
				history = append(c.History(), result)
			}
			call, _ := step(n)
			restarted := middleware.Chain(rec, manager(t, st, &restartedSummaries))
			require.Equal(t, view(ctx, t, steady, run(n), call), view(ctx, t, restarted, history, call))
			require.NoError(t, st.Close())
		}
		assert.Greater(t, steadySummaries.calls.Load(), int32(1))
		assert.Equal(t, steadySummaries.calls.Load(), restartedSummaries.calls.Load())
	})
}

func TestTwoReplicasThatCompactAtOnceAgree(t *testing.T) {
	onEachDatabase(t, func(t *testing.T, location string) {
		meet := make(chan struct{}) // neither summary is finished before the other has begun
		s := &summarizer{wait: func() {
			select {
			case meet <- struct{}{}:
			case <-meet:
			}
		}}
		replicas := [2]*contextmgr.Manager{manager(t, open(t, location), s), manager(t, open(t, location), s)}
		var views [2]string
		for n := range 25 {
			var wg sync.WaitGroup
			for i, m := range replicas {
				wg.Go(func() { views[i] = view(inSession(t.Context(), "audit"), t, m, run(n), chat.Assistant("None.")) })
			}
			wg.Wait()
			require.Equal(t, views[0], views[1])
		}
		assert.Contains(t, views[0], "Summary number")
	})
}

func TestAStoreThatIsDownOrFullStopsNoCall(t *testing.T) {
	survives := func(t *testing.T, st *store.Store) {
		failed := map[string]bool{}
		onEvent := func(_ context.Context, e chat.Event) { failed[e.Hook] = failed[e.Hook] || e.Kind == chat.EventFailure }
		rec, err := record.New(record.Config{Store: st, OnEvent: onEvent})
		require.NoError(t, err)
		m, err := contextmgr.New(contextmgr.Config{Window: window, Store: st, OnEvent: onEvent})
		require.NoError(t, err)
		healthy, err := contextmgr.New(contextmgr.Config{Window: window})
		require.NoError(t, err)

		ctx, reply := inSession(t.Context(), "audit"), chat.Assistant("None.")
		assert.Equal(t, view(ctx, t, healthy, run(20), reply), view(ctx, t, middleware.Chain(rec, m), run(20), reply))
		assert.Equal(t, map[string]bool{"record": true, "contextmgr": true}, failed)
		_, err = rec.Save(ctx, run(20))
		assert.Error(t, err)
	}
	t.Run("full", func(t *testing.T) { survives(t, store.InMemory(100)) })
	onEachDatabase(t, func(t *testing.T, location string) {
		st := open(t, location)
		require.NoError(t, st.Close())
		survives(t, st)
	})
}
