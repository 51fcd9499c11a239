package durability

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/contextmgr"
	"github.com/winnow/winnow/memory"
	"github.com/winnow/winnow/store"
)

var writeFixture = flag.String("write-fixture", "", "write this release's fixture into the named, new `directory`")

// fixtureKey is no secret.
var fixtureKey = store.Key([]byte("the key of the version 1 fixture"))

// awkward is a conversation with all that a framework's own JSON would lose.
func awkward() []chat.Message {
	look := chat.ToolCall{ID: "toolu_1", Name: "screenshot", Arguments: `{"zoom": 2.50}`}
	image := chat.Part{Kind: chat.KindMedia, Media: &chat.Media{Type: "image/png", Data: "iVBORw0KGgo="}}
	native := func(text string) chat.Native { return chat.Native{Format: "anthropic", JSON: json.RawMessage(text)} }
	return []chat.Message{
		{Role: chat.RoleSystem, Parts: []chat.Part{{Kind: chat.KindText, Text: "Be brief.", Cache: `{"type":"ephemeral"}`}}},
		{Role: chat.RoleUser, ID: "m1", Sender: chat.Sender{Name: "Ada", Kind: chat.SenderHuman}, Parts: []chat.Part{chat.Text("What is this? 東京"), image}},
		{Role: chat.RoleAssistant, Native: native(`{"future": [9007199254740993, "<b>"]}`), Parts: []chat.Part{
			{Kind: chat.KindReasoning, Text: "I should look closer.", Signature: "c2lnbmVk"},
			{Kind: chat.KindReasoning, Signature: "cmVkYWN0ZWQ="},
			{Kind: chat.KindOpaque, Link: "srv_1", Native: native(`{"type":"server_tool_use","id":"srv_1"}`)},
			{Kind: chat.KindCall, Call: &look, Signature: "Y2FsbA=="},
		}},
		{Role: chat.RoleTool, Parts: []chat.Part{{Kind: chat.KindResult, Result: &chat.ToolResult{
			ID: look.ID, Name: look.Name, IsError: true, Content: []chat.Part{chat.Text("caf\xe9 \x00"), image},
		}}}},
	}
}

// packed is a whole run in one message. A longer one is stored as what it adds.
func packed(steps int) []chat.Message {
	return []chat.Message{chat.User(strings.Repeat("Observation: the crate arrived.\n", steps) + "Thought:")}
}

func fillFixture(t *testing.T, st *store.Store) {
	rec, ctx := recorder(t, st), inSession(t.Context(), "awkward")
	_, err := rec.Save(ctx, append(awkward()[:2], chat.Assistant("A map.")))
	require.NoError(t, err)
	_, err = rec.Save(ctx, awkward())
	require.NoError(t, err)

	for _, steps := range []int{40, 41} {
		_, err = rec.Save(inSession(t.Context(), "packed"), packed(steps))
		require.NoError(t, err)
	}

	ctx = inSession(t.Context(), "audit")
	_, err = rec.Save(ctx, run(14))
	require.NoError(t, err)
	_, err = manager(t, st, &summarizer{}).Compact(ctx, &chat.Request{Messages: run(14)}, contextmgr.CompactOptions{})
	require.NoError(t, err)

	mem := newMemory(t, st)
	_, err = mem.AddTurns(ctx, memory.Turn{ID: "t1", Session: "audit", Role: chat.RoleUser, Text: "The oranges come from Faro."})
	require.NoError(t, err)
	_, err = mem.Remember(ctx, memory.Fact{Text: "Ada lives in Porto."})
	require.NoError(t, err)
	require.NoError(t, mem.Close())
}

// checkFixture looks only for what was stored. It compares nothing that a release
// words or ranks anew, so that digests and search are free to improve.
func checkFixture(t *testing.T, st *store.Store) {
	rec, ctx := recorder(t, st), inSession(t.Context(), "awkward")
	c, err := rec.Resume(ctx)
	require.NoError(t, err)
	assert.Equal(t, awkward(), c.History())
	branch, err := rec.Message(ctx, 2)
	require.NoError(t, err)
	assert.Equal(t, chat.Assistant("A map."), branch.Message)
	_, err = rec.Append(ctx, chat.User("Go on."))
	require.NoError(t, err)

	c, err = rec.Resume(inSession(t.Context(), "packed"))
	require.NoError(t, err)
	assert.Equal(t, packed(41), c.History())

	ctx = inSession(t.Context(), "audit")
	c, err = rec.Resume(ctx)
	require.NoError(t, err)
	var s summarizer
	assert.Contains(t, view(ctx, t, manager(t, st, &s), c.History(), chat.Assistant("None.")), "Summary number 1")
	assert.Zero(t, s.calls.Load(), "the stored checkpoint was not used")

	mem := newMemory(t, st)
	for query, want := range map[memory.Query]string{
		{Text: "oranges"}:                    "The oranges come from Faro.",
		{Text: "Porto", Layer: memory.Facts}: "Ada lives in Porto.",
	} {
		hits, err := mem.Search(ctx, query)
		require.NoError(t, err)
		require.NotEmpty(t, hits)
		assert.Equal(t, want, hits[0].Text)
	}
}

func newMemory(t *testing.T, st *store.Store) *memory.Memory {
	mem, err := memory.New(memory.Config{Store: st})
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, mem.Close()) })
	return mem
}

// write makes a fixture in dir, as this release would.
func write(t *testing.T, dir string) {
	plain, encrypted := open(t, filepath.Join(dir, "plain.sqlite")), open(t, filepath.Join(dir, "encrypted.sqlite"), fixtureKey)
	fillFixture(t, plain)
	fillFixture(t, encrypted)
	var export, backup bytes.Buffer
	require.NoError(t, plain.Export(t.Context(), &export))
	require.NoError(t, encrypted.Backup(t.Context(), &backup))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "export.jsonl"), export.Bytes(), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(dir, "backup.jsonl"), backup.Bytes(), 0o600))
}

// A released fixture is never written again: what it holds must open for ever.
func TestEveryReleasedFormatOpens(t *testing.T) {
	if dir := *writeFixture; dir != "" {
		require.NoError(t, os.Mkdir(dir, 0o755))
		t.Run("write", func(t *testing.T) { write(t, dir) })
	}
	dirs, err := filepath.Glob("testdata/v*")
	require.NoError(t, err)
	require.NotEmpty(t, dirs)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			scratch := t.TempDir()
			require.NoError(t, os.CopyFS(scratch, os.DirFS(dir)))
			checkFixture(t, open(t, filepath.Join(scratch, "plain.sqlite")))
			checkFixture(t, open(t, filepath.Join(scratch, "encrypted.sqlite"), fixtureKey))
			for _, archive := range []string{"export.jsonl", "backup.jsonl"} {
				data, err := os.ReadFile(filepath.Join(dir, archive))
				require.NoError(t, err)
				onEachDatabase(t, func(t *testing.T, location string) {
					st := open(t, location, store.NewKey(), fixtureKey)
					require.NoError(t, st.Restore(t.Context(), bytes.NewReader(data)))
					checkFixture(t, st)
				})
			}
		})
	}
}
