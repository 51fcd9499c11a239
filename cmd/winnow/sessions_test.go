package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/record"
	"github.com/winnow/winnow/store"
	"github.com/winnow/winnow/store/sqlite"
)

// inSampleStore moves to a directory with the default store, a.db, in which ada
// and bob each have a session from the year 2000, and ada has a lasting note.
func inSampleStore(t *testing.T) {
	t.Chdir(t.TempDir())
	t.Setenv(storeVariable, "a.db")
	t.Setenv(keysVariable, "")
	t.Setenv(keyFileVariable, "")
	synctest.Test(t, func(t *testing.T) {
		st, err := sqlite.Open(t.Context(), "a.db", store.Config{})
		require.NoError(t, err)
		defer st.Close()
		rec, err := record.New(record.Config{Store: st})
		require.NoError(t, err)
		save := func(user string, history ...chat.Message) {
			_, err := rec.Save(chat.WithScope(t.Context(), chat.Scope{User: user, Session: "trip"}), history)
			require.NoError(t, err)
			time.Sleep(time.Minute)
		}
		call := chat.ToolCall{Name: "trains", Arguments: `{"to":"Porto"}`}
		save("ada", chat.User("Find a train"), chat.Assistant("Which day?"))
		save("ada", chat.System("Be brief."), chat.User("Find a train"), chat.Assistant("", call), chat.Result(call, "9:30\n\x1b[2J11:00"))
		save("bob", chat.User("Find a\nhotel"))
		_, err = st.UserSpace("ada", "notes").Append(t.Context(), []byte(`{"likes":"tea"}`))
		require.NoError(t, err)
	})
}

func mustRun(t *testing.T, command string) string {
	t.Helper()
	stdout, _, err := runWinnow(t, "", strings.Fields(command)...)
	require.NoError(t, err)
	return stdout
}

func TestSessionsAreListed(t *testing.T) {
	inSampleStore(t)
	assert.Equal(t, `USER  SESSION  MESSAGES  UPDATED               TITLE
ada   trip     4         2000-01-01T00:01:00Z  Find a train
bob   trip     1         2000-01-01T00:02:00Z  Find a hotel
`, mustRun(t, "sessions list"))

	var infos []record.Info
	require.NoError(t, json.Unmarshal([]byte(mustRun(t, "sessions list --user bob --json")), &infos))
	require.Len(t, infos, 1)
	assert.Equal(t, "bob", infos[0].User)
	assert.Equal(t, "[]\n", mustRun(t, "sessions list --user nobody --json"))
}

func TestASessionIsShownWithoutItsControlCharacters(t *testing.T) {
	inSampleStore(t)
	assert.Equal(t, `system
  Be brief.
#1 user, 2000-01-01T00:00:00Z
  Find a train
#3 assistant, 2000-01-01T00:01:00Z
  [call trains] {"to":"Porto"}
#4 tool, 2000-01-01T00:01:00Z
  [result of trains]
    9:30
    �[2J11:00
`, mustRun(t, "sessions show --user ada trip"))
	assert.Contains(t, mustRun(t, "sessions show --user ada trip --all"), "#3 assistant, after #1")
	assert.Contains(t, mustRun(t, "sessions show --user ada trip --at 2"), "Which day?")
	assert.Contains(t, mustRun(t, "sessions show --user ada trip --snapshot"), "Goal")
	assert.Contains(t, mustRun(t, "sessions show --user ada trip --json"), `\u001b[2J`)
}

func TestAnExportImportsHoweverItWasSaved(t *testing.T) {
	inSampleStore(t)
	export := mustRun(t, "sessions export")
	for i, saved := range []string{
		export,
		"\uFEFF" + strings.ReplaceAll(export, "\n", "\r\n\r\n"),
		strings.ReplaceAll(export, `,"`, ",\n  \""),
		mustRun(t, "sessions export --user ada") + mustRun(t, "sessions export --user bob trip"),
	} {
		path := fmt.Sprintf("copy%d.db", i)
		_, _, err := runWinnow(t, saved, "sessions", "import", "--store", path, "-")
		require.NoError(t, err)
		assert.Equal(t, export, mustRun(t, "sessions export --store "+path))
	}
}

func TestDeletionTakesWhatItNames(t *testing.T) {
	for command, left := range map[string][]string{
		"sessions delete --user ada trip":     {"hotel", "tea"},
		"sessions delete --user ada --all":    {"hotel"},
		"sessions expire --older-than 30d":    {"tea"},
		"sessions expire --older-than 99999d": {"train", "hotel", "tea"},
	} {
		t.Run(command, func(t *testing.T) {
			inSampleStore(t)
			mustRun(t, command)
			export := mustRun(t, "sessions export")
			var found []string
			for _, word := range []string{"train", "hotel", "tea"} {
				if strings.Contains(export, word) {
					found = append(found, word)
				}
			}
			assert.Equal(t, left, found)
		})
	}
}

func TestAStoreIsEncryptedRotatedBackedUpAndRestored(t *testing.T) {
	inSampleStore(t)
	export := mustRun(t, "sessions export")
	first, second := strings.Repeat("1f", 32), strings.Repeat("Zm9v", 10)+"Zm8="

	t.Setenv(keysVariable, first)
	assert.Equal(t, "values encrypted anew: 4\n", mustRun(t, "rotate --accept-plain"))
	require.NoError(t, os.WriteFile("keys", []byte("\uFEFF"+second+"\r\n"+first+"\r\n"), 0o600))
	mustRun(t, "rotate --key-file keys")

	t.Setenv(keysVariable, second)
	mustRun(t, "backup nightly")
	mustRun(t, "backup nightly")
	mustRun(t, "restore --store b.db nightly")
	assert.Equal(t, export, mustRun(t, "sessions export --store b.db"))

	t.Setenv(keysVariable, "")
	_, _, err := runWinnow(t, "", "sessions", "list")
	require.ErrorIs(t, err, store.ErrKey)
	assert.ErrorContains(t, err, keysVariable)
}

func TestStoreCommandsNameTheMistakeAndChangeNothing(t *testing.T) {
	inSampleStore(t)
	export := mustRun(t, "sessions export")
	mustRun(t, "sessions export -o all.jsonl")
	require.NoError(t, os.WriteFile("cut.jsonl", []byte(export[:len(export)/2]), 0o600))
	for command, want := range map[string]string{
		"sessions lsit":                            "one of the commands",
		"sessions list --store typo.db":            "there is no store at typo.db",
		"sessions list --store mysql://db":         "a path or a postgres:// URL",
		"sessions list --store all.jsonl":          "not a database",
		"sessions list --key-file all.jsonl":       "all.jsonl: key 1 is not 32 bytes",
		"sessions show trip":                       "name its user with --user",
		"sessions show --user ada trip --at 9":     "message 9: not found",
		"sessions export --user eve -o all.jsonl":  `nothing is stored about user "eve"`,
		"sessions delete --user ada":               "either sessions, or --user and --all",
		"sessions delete --all":                    "either sessions, or --user and --all",
		"sessions delete --user ada trip typo":     `user "ada" has no session "typo"`,
		"sessions expire --older-than 3m":          "days or hours",
		"sessions expire --older-than 1d --user x": "unknown flag",
		"sessions import all.jsonl":                "in the store already",
		"sessions import cut.jsonl":                "nothing was imported",
		"backup a.db":                              "not an earlier backup or export",
		"restore all.jsonl":                        "not empty",
		"rotate":                                   "encryption key",
	} {
		_, _, err := runWinnow(t, "", strings.Fields(command)...)
		assert.ErrorContains(t, err, want, command)
	}
	assert.Equal(t, export, mustRun(t, "sessions export"))
	kept, err := os.ReadFile("all.jsonl")
	require.NoError(t, err)
	assert.Equal(t, export, string(kept))
	files, err := filepath.Glob("*")
	require.NoError(t, err)
	assert.Equal(t, []string{"a.db", "all.jsonl", "cut.jsonl"}, files)
}
