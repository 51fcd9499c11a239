package durability

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/pgtest"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/postgres"
	"github.com/winnow/winnow/store/sqlite"
)

const (
	roleVariable  = "WINNOW_TEST_ROLE"
	storeVariable = "WINNOW_TEST_STORE"
)

// TestMain lets the test binary play the other processes.
func TestMain(m *testing.M) {
	role := map[string]func(context.Context, *store.Store) error{"writer": writeUntilKilled, "replica": serveTurns}[os.Getenv(roleVariable)]
	if role == nil {
		os.Exit(m.Run())
	}
	st, err := openAt(context.Background(), os.Getenv(storeVariable), store.Config{})
	if err == nil {
		err = role(context.Background(), st)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func process(t *testing.T, role, location string) *exec.Cmd {
	self, err := os.Executable()
	require.NoError(t, err)
	cmd := exec.CommandContext(t.Context(), self)
	cmd.Env = append(os.Environ(), roleVariable+"="+role, storeVariable+"="+location)
	cmd.Stderr = os.Stderr
	return cmd
}

func openAt(ctx context.Context, location string, cfg store.Config) (*store.Store, error) {
	if strings.Contains(location, "://") {
		return postgres.Open(ctx, location, cfg)
	}
	return sqlite.Open(ctx, location, cfg)
}

func open(t testing.TB, location string, keys ...store.Key) *store.Store {
	st, err := openAt(t.Context(), location, store.Config{Keys: keys})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, st.Close()) })
	return st
}

func newFile(t testing.TB) string { return filepath.Join(t.TempDir(), "winnow.db") }

// onEachDatabase runs test with the location of a new store of each kind.
func onEachDatabase(t *testing.T, test func(t *testing.T, location string)) {
	t.Run("sqlite", func(t *testing.T) { test(t, newFile(t)) })
	t.Run("postgres", func(t *testing.T) { test(t, pgtest.URL(t)) })
}

func recorder(t testing.TB, st *store.Store) *record.Recorder {
	rec, err := record.New(record.Config{Store: st, OnEvent: func(_ context.Context, e chat.Event) { t.Error(e) }})
	require.NoError(t, err)
	return rec
}

func inSession(ctx context.Context, session string) context.Context {
	return chat.WithScope(ctx, chat.Scope{User: "ada", Session: session})
}

func replying(reply chat.Message) chat.Model {
	return func(context.Context, *chat.Request) (*chat.Response, error) {
		return &chat.Response{Message: reply}, nil
	}
}

// step returns an agent's nth call, and its result of about 1.7 kB.
func step(n int) (call, result chat.Message) {
	c := chat.ToolCall{ID: fmt.Sprint("call_", n), Name: "read_file", Arguments: fmt.Sprintf(`{"path":"orders/day%d.csv"}`, n)}
	var rows strings.Builder
	for i := range 30 {
		fmt.Fprintf(&rows, "%d,\"crate of oranges\",warehouse %d,shipped on time,%d.50\n", n*100+i, i%7, n+i)
	}
	return chat.Assistant("Next I will read the following day's orders.", c), chat.Result(c, rows.String())
}

// run returns the history of an agent that has taken so many steps.
func run(steps int) []chat.Message {
	history := []chat.Message{chat.System("You audit orders."), chat.User("Find the late shipments.")}
	for n := range steps {
		call, result := step(n)
		history = append(history, call, result)
	}
	return history
}
