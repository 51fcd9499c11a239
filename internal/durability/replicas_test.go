package durability

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/pgtest"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

// A question asks a replica to serve one turn of a conversation.
type question struct {
	Scope chat.Scope
	Turn  int
}

func (q question) messages() []chat.Message {
	return []chat.Message{chat.User(fmt.Sprint("question ", q)), chat.Assistant(fmt.Sprint("answer ", q))}
}

// An answer holds the history that the replica resumed, or why the turn must be tried again.
type answer struct {
	Resumed []chat.Message
	Error   string
}

// serveTurns answers the questions on standard input. It knows a conversation only from the store.
func serveTurns(ctx context.Context, st *store.Store) error {
	var unsaved error
	rec, err := record.New(record.Config{Store: st, OnEvent: func(_ context.Context, e chat.Event) { unsaved = e.Err }})
	for in, out := json.NewDecoder(os.Stdin), json.NewEncoder(os.Stdout); err == nil; {
		var q question
		if err = in.Decode(&q); errors.Is(err, io.EOF) {
			return nil
		}
		unsaved = nil
		resumed, failed := serveTurn(chat.WithScope(ctx, q.Scope), rec, q)
		a := answer{Resumed: resumed}
		if failed = errors.Join(failed, unsaved); failed != nil {
			a.Error = failed.Error()
		}
		err = errors.Join(err, out.Encode(a))
	}
	return err
}

func serveTurn(ctx context.Context, rec *record.Recorder, q question) (resumed []chat.Message, err error) {
	if c, err := rec.Resume(ctx); err == nil {
		resumed = c.History()
		resumed = resumed[:min(len(resumed), 2*q.Turn)] // an earlier attempt may have saved part of this turn
	} else if !errors.Is(err, record.ErrNotFound) {
		return nil, err
	}
	turn := q.messages()
	_, err = middleware.Call(ctx, rec, &chat.Request{Messages: append(resumed, turn[0])}, replying(turn[1]))
	return resumed, err
}

type replica func(question) (answer, error)

func startReplica(t *testing.T, location string) replica {
	cmd := process(t, "replica", location)
	stdin, err := cmd.StdinPipe()
	require.NoError(t, err)
	stdout, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() { _ = cmd.Wait() }) // the end of the test kills it

	var mu sync.Mutex
	in, out := json.NewEncoder(stdin), json.NewDecoder(stdout)
	return func(q question) (a answer, err error) {
		mu.Lock()
		defer mu.Unlock()
		if err = in.Encode(q); err == nil {
			err = out.Decode(&a)
		}
		return a, err
	}
}

// A fleet sends each turn to any of its replicas, and again if that one fails.
type fleet struct {
	replicas       []replica
	served, failed atomic.Int32
	halfway        chan struct{}
}

const (
	conversations = 200
	turns         = 4
)

func (f *fleet) converse(t *testing.T, scope chat.Scope) (history []chat.Message, err error) {
	for deadline := time.Now().Add(3 * time.Minute); len(history) < 2*turns; {
		q := question{scope, len(history) / 2}
		a, err := f.replicas[rand.N(len(f.replicas))](q)
		if err != nil || time.Now().After(deadline) {
			return nil, errors.Join(err, fmt.Errorf("%v was not served: %s", q, a.Error))
		}
		if a.Error != "" {
			f.failed.Add(1)
			time.Sleep(50 * time.Millisecond)
			continue
		}
		assert.Equal(t, history, append([]chat.Message(nil), a.Resumed...))
		history = append(history, q.messages()...)
		if f.served.Add(1) == conversations*turns/2 {
			close(f.halfway)
		}
	}
	return history, nil
}

// serveConversations has four processes serve all conversations at once, and returns how many turns were tried again.
func serveConversations(t *testing.T, location string, halfway func()) (failed int32) {
	f := fleet{halfway: make(chan struct{})}
	for range 4 {
		f.replicas = append(f.replicas, startReplica(t, location))
	}
	// Users share the names of their sessions, and one's name starts with another's.
	scope := func(i int) chat.Scope {
		return chat.Scope{User: fmt.Sprint("user", i/4), Session: fmt.Sprint("chat", i%4)}
	}
	var histories [conversations][]chat.Message
	group, ctx := errgroup.WithContext(t.Context())
	for i := range conversations {
		group.Go(func() (err error) {
			histories[i], err = f.converse(t, scope(i))
			return err
		})
	}
	select {
	case <-f.halfway:
		halfway()
	case <-ctx.Done():
	}
	require.NoError(t, group.Wait())

	rec := recorder(t, open(t, location))
	for i, want := range histories {
		saved, err := rec.Messages(chat.WithScope(t.Context(), scope(i)))
		require.NoError(t, err)
		assert.Equal(t, want, (&record.Conversation{Messages: saved}).History())
	}
	return f.failed.Load()
}

func TestFourProcessesShareOnePostgresThroughACrash(t *testing.T) {
	t.Parallel()
	url, crash := pgtest.Crashable(t)
	assert.Positive(t, serveConversations(t, url, crash), "the crash went unnoticed, so it proved nothing")
}

func TestFourProcessesShareOneFile(t *testing.T) {
	t.Parallel()
	assert.Zero(t, serveConversations(t, newFile(t), func() {}))
}
