package work

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAlikeJobsRunOneAtATimeAndOneWaitsAtMost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := NewQueue(), time.Now()
		defer q.Close()
		for range 10 {
			require.NoError(t, q.Add(t.Context(), "key", func(context.Context) { time.Sleep(time.Second) }))
			synctest.Wait()
		}
		require.NoError(t, q.Wait(t.Context()))
		assert.Equal(t, 2*time.Second, time.Since(start))
	})
}

func TestAFullQueueRefusesAndCloseCancels(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := NewQueue()
		var cancelled atomic.Int32
		hang := func(ctx context.Context) {
			<-ctx.Done()
			cancelled.Add(1)
		}
		for i := range maxWorkers + maxWaiting {
			require.NoError(t, q.Add(t.Context(), "", hang))
			if i < maxWorkers {
				synctest.Wait()
			}
		}
		require.ErrorIs(t, q.Add(t.Context(), "", hang), ErrFull)
		q.Close()
		assert.EqualValues(t, maxWorkers, cancelled.Load())
	})
}
