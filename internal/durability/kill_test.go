package durability

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/middleware"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
)

// writeUntilKilled resumes the agent, and prints the history's length after each turn.
func writeUntilKilled(ctx context.Context, st *store.Store) error {
	rec, err := record.New(record.Config{Store: st, OnEvent: func(_ context.Context, e chat.Event) { log.Fatal(e) }})
	if err != nil {
		return err
	}
	ctx = inSession(ctx, "audit")
	history := run(0)
	if c, err := rec.Resume(ctx); err == nil {
		history = c.History()
		if len(c.Pending()) > 0 {
			_, result := step(len(history)/2 - 1)
			history = append(history, result)
		}
	} else if !errors.Is(err, record.ErrNotFound) {
		return err
	}
	for {
		call, result := step(len(history)/2 - 1)
		if _, err := middleware.Call(ctx, rec, &chat.Request{Messages: history}, replying(call)); err != nil {
			return err
		}
		fmt.Println(len(history) + 1)
		history = append(history, call, result)
	}
}

func TestAKilledWriterLosesNoAcknowledgedTurn(t *testing.T) {
	t.Parallel()
	var path string
	var acknowledged int
	for kill := range 50 {
		// Every tenth kill comes while the process starts, or creates a new file.
		early := kill%10 == 0
		if early {
			path, acknowledged = newFile(t), 0
		}
		acknowledged = max(acknowledged, killWriter(t, path, early))

		st := open(t, path)
		rec, ctx := recorder(t, st), inSession(t.Context(), "audit")
		if c, err := rec.Resume(ctx); acknowledged > 0 || !errors.Is(err, record.ErrNotFound) {
			require.NoError(t, err)
			history := c.History()
			require.GreaterOrEqual(t, len(history), acknowledged)
			require.True(t, slices.EqualFunc(run(len(history) / 2)[:len(history)], history, chat.Message.Equal))
			require.EqualValues(t, len(c.Messages), c.Messages[len(c.Messages)-1].ID, "a message was saved twice")
		}
		require.NoError(t, st.Close())
	}
}

// killWriter kills a writer at a random moment, and returns what it last acknowledged.
func killWriter(t *testing.T, path string, early bool) (acknowledged int) {
	writer := process(t, "writer", path)
	out, err := writer.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, writer.Start())
	lines := bufio.NewScanner(out)
	more := early || lines.Scan()
	require.True(t, more, "the writer did not start")

	time.Sleep(rand.N(20 * time.Millisecond))
	require.NoError(t, writer.Process.Kill())
	for ; more; more = lines.Scan() {
		acknowledged, _ = strconv.Atoi(lines.Text()) // 0 before the first line
	}
	require.ErrorContains(t, writer.Wait(), "killed")
	return acknowledged
}
