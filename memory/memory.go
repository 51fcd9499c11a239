package memory

import (
	"container/list"
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/events"
	"github.com/winnow/winnow/memory/internal/terms"
	"github.com/winnow/winnow/memory/internal/work"
)

// Errors to test for with [errors.Is].
var (
	// ErrNoUser says that the context has no [chat.Scope] with a User.
	ErrNoUser = errors.New("no user is in scope: name one with chat.WithScope")
	// ErrNotFound says that the user has no such memory.
	ErrNotFound = errors.New("no such memory")
)

// A Memory holds the long-term memories of any number of users. It is safe for
// concurrent use, and any number of processes may share one store.
type Memory struct {
	config     Config
	analyzer   *terms.Analyzer
	events     events.Sink
	work       *work.Queue
	saidNoUser atomic.Bool
	verdicts   verdicts

	mu        sync.Mutex
	users     map[string]*list.Element // of *cached
	recent    list.List                // the most recently used first
	footprint int64
}

type cached struct {
	user      string
	journal   *journal
	footprint int64
}

// New returns a memory. Call [Memory.Close] when you are done with it.
func New(config Config) (*Memory, error) {
	config, err := config.withDefaults()
	if err != nil {
		return nil, fmt.Errorf("memory: %w", err)
	}
	analyzer, err := terms.New(config.Language)
	if err != nil {
		return nil, fmt.Errorf("memory: %w", err)
	}
	m := &Memory{
		config: config, analyzer: analyzer, users: map[string]*list.Element{}, work: work.NewQueue(),
		events: events.Sink{Hook: "memory", Callback: config.OnEvent, Logger: config.Logger},
	}
	if config.Optimize.Background {
		m.work.Every(config.Optimize.Interval, m.reporting("optimize", func(ctx context.Context) error {
			_, err := m.OptimizeAll(ctx)
			return err
		}))
	}
	return m, nil
}

// Flush waits for the embedding, extraction and summarising that are under way or queued.
func (m *Memory) Flush(ctx context.Context) error { return m.work.Wait(ctx) }

// Close cancels background work, and waits for it to stop. Call [Memory.Flush]
// first to let it finish. The store stays open.
func (m *Memory) Close() error {
	m.work.Close()
	return nil
}

// locked runs f with the journal of the user in scope, which it has to itself.
// f must not call a model, an embedder or the caller's callbacks.
func (m *Memory) locked(ctx context.Context, f func(*journal) error) error {
	user := chat.ScopeFrom(ctx).User
	if user == "" {
		return ErrNoUser
	}
	c := m.open(user)
	if err := c.journal.lock.Acquire(ctx, 1); err != nil {
		return err
	}
	defer c.journal.lock.Release(1)
	defer func() { m.account(c, c.journal.shelf.footprint()) }()
	return f(c.journal)
}

// view runs f on the user's current shelf.
func (m *Memory) view(ctx context.Context, f func(*shelf)) error {
	return m.locked(ctx, func(j *journal) error {
		if err := j.catchUp(ctx); err != nil {
			return err
		}
		f(j.shelf)
		return nil
	})
}

// commit stores what plan puts on the user's shelf: see [journal.update].
func (m *Memory) commit(ctx context.Context, plan func(*shelf) error) error {
	return m.locked(ctx, func(j *journal) error { return j.update(ctx, plan) })
}

// update is commit, after which new items get their vectors.
func (m *Memory) update(ctx context.Context, plan func(*shelf) error) error {
	var unembedded bool
	err := m.commit(ctx, func(s *shelf) error {
		defer func() { unembedded = len(s.unembedded) > 0 }()
		return plan(s)
	})
	if err == nil && unembedded {
		m.embedLater(ctx, nil)
	}
	return err
}

// erase leaves nothing in the store that the user's entries have replaced.
func (m *Memory) erase(ctx context.Context) error {
	return m.locked(ctx, func(j *journal) error {
		if err := j.catchUp(ctx); err != nil { // since j is a new one if the last was evicted
			return err
		}
		return j.erase(ctx)
	})
}

func (m *Memory) open(user string) *cached {
	m.mu.Lock()
	defer m.mu.Unlock()
	element := m.users[user]
	if element == nil {
		j := &journal{space: m.config.Store.UserSpace(user, spaceKind), lock: semaphore.NewWeighted(1), shelf: newShelf(&m.config, m.analyzer)}
		element = m.recent.PushFront(&cached{user: user, journal: j})
		m.users[user] = element
	}
	m.recent.MoveToFront(element)
	return element.Value.(*cached)
}

// account notes a shelf's size, and evicts the least recently used to make
// room. One that is evicted while in use is as safe as another replica's.
func (m *Memory) account(c *cached, footprint int64) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if element := m.users[c.user]; element != nil && element.Value == c {
		m.footprint, c.footprint = m.footprint+footprint-c.footprint, footprint
	}
	for m.footprint > m.config.CacheBytes && m.recent.Len() > 1 {
		oldest := m.recent.Remove(m.recent.Back()).(*cached)
		m.footprint -= oldest.footprint
		delete(m.users, oldest.user)
	}
}

// later runs job in the background, with the values of ctx. If key is not
// empty, a job that is already waiting under it for this user will do instead.
func (m *Memory) later(ctx context.Context, step, key string, job func(context.Context) error) {
	if key != "" {
		key += " " + chat.ScopeFrom(ctx).User
	}
	if err := m.work.Add(ctx, key, m.reporting(step, job)); err != nil {
		m.events.Fail(ctx, step, err)
	}
}

// reporting makes an event of a job's error or panic, unless Close caused it.
func (m *Memory) reporting(step string, job func(context.Context) error) func(context.Context) {
	return func(ctx context.Context) {
		if err := events.Catch(func() error { return job(ctx) }); err != nil && ctx.Err() == nil {
			m.events.Fail(ctx, step, err)
		}
	}
}

// modelTimeout bounds one background call to a model or an embedder, so that one that hangs frees its worker.
const modelTimeout = 2 * time.Minute

func now() time.Time { return time.Now().UTC() }
