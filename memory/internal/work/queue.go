// Package work runs jobs in the background, on goroutines that exist only while there is work.
package work

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// maxWorkers bounds the calls that are in flight to a provider.
	maxWorkers = 4
	// maxWaiting bounds the memory that a slow provider can cost.
	maxWaiting = 4096
)

// ErrFull says that a job was dropped.
var ErrFull = errors.New("too much background work is waiting")

// A Queue runs jobs in the order in which they came. It is safe for concurrent use.
type Queue struct {
	closed context.Context
	close  context.CancelFunc
	group  sync.WaitGroup

	mu      sync.Mutex
	waiting []job
	running map[string]bool // by key
	workers int
	idle    chan struct{} // closed while there are no workers
}

type job struct {
	ctx context.Context
	key string
	run func(context.Context)
}

// NewQueue returns an empty queue.
func NewQueue() *Queue {
	q := &Queue{running: map[string]bool{}, idle: make(chan struct{})}
	q.closed, q.close = context.WithCancel(context.Background())
	close(q.idle)
	return q
}

// Add queues run, which gets the values of ctx but is cancelled only by Close.
// Jobs with the same key, unless it is empty, are alike: one runs at a time,
// and one waits at most. After Close, Add does nothing.
func (q *Queue) Add(ctx context.Context, key string, run func(context.Context)) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed.Err() != nil || key != "" && slices.ContainsFunc(q.waiting, func(j job) bool { return j.key == key }) {
		return nil
	}
	if len(q.waiting) == maxWaiting {
		return ErrFull
	}
	q.waiting = append(q.waiting, job{context.WithoutCancel(ctx), key, run})
	if q.workers == 0 {
		q.idle = make(chan struct{})
	}
	if q.workers < maxWorkers {
		q.workers++
		q.group.Go(q.work)
	}
	return nil
}

func (q *Queue) work() {
	for j, ok := q.next(""); ok; j, ok = q.next(j.key) {
		ctx, cancel := context.WithCancel(j.ctx)
		stop := context.AfterFunc(q.closed, cancel)
		j.run(ctx)
		stop()
		cancel()
	}
}

// next hands a worker its next job, or retires it. A job that must wait for its
// like is left to the worker which runs that one.
func (q *Queue) next(finished string) (job, bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	delete(q.running, finished)
	i := slices.IndexFunc(q.waiting, func(j job) bool { return j.key == "" || !q.running[j.key] })
	if i < 0 {
		if q.workers--; q.workers == 0 {
			close(q.idle)
		}
		return job{}, false
	}
	j := q.waiting[i]
	q.waiting, q.running[j.key] = slices.Delete(q.waiting, i, i+1), true
	return j, true
}

// Every calls run at each interval until Close, which must not have been called.
func (q *Queue) Every(interval time.Duration, run func(context.Context)) {
	q.group.Go(func() {
		ticker := time.NewTicker(interval)
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				run(q.closed)
			case <-q.closed.Done():
				return
			}
		}
	})
}

// Wait returns when no job is running or waiting.
func (q *Queue) Wait(ctx context.Context) error {
	q.mu.Lock()
	idle := q.idle
	q.mu.Unlock()
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close drops the waiting jobs, cancels the running ones, and waits for them to return.
func (q *Queue) Close() {
	q.mu.Lock()
	q.close()
	q.waiting = nil
	q.mu.Unlock()
	q.group.Wait()
}
