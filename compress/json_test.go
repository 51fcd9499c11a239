package compress_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/compress"
)

func tickets(n int) []map[string]any {
	items := make([]map[string]any, n)
	for i := range items {
		items[i] = map[string]any{
			"id": 9000 + i, "title": fmt.Sprintf("Ramp %d is stuck", i), "state": "open", "comments": i, "assignee": nil,
			"body": strings.Repeat("It happens at low tide. ", 40), "events_url": "https://ferry.example/api/events",
			"author": map[string]any{"login": "ada", "avatar_url": "https://ferry.example/a.png"},
		}
	}
	return items
}

func TestAnArrayKeepsEveryItemsIdentityBeforeAnyDetail(t *testing.T) {
	text := marshal(t, map[string]any{"total": 50, "items": tickets(50)})
	for _, tt := range []struct {
		budget int
		fields string
	}{
		{9000, `["assignee","author","body","comments","events_url","id","state","title"]`},
		{1400, `["comments","id","state","title"]`},
		{1050, `["id","state","title"]`},
		{800, `["id","title"]`},
		{400, `["id"]`},
	} {
		got := checked(t, text, compress.Options{MaxTokens: tt.budget, Hint: hint})
		require.True(t, json.Valid([]byte(got.Text)))
		assert.Equal(t, "json", got.Format)
		assert.True(t, got.Cut)
		assert.Contains(t, got.Text, "3fa9c1d2")
		assert.Len(t, gjson.Get(got.Text, "items.#.id").Array(), 50, tt.budget)
		assert.Equal(t, tt.fields, gjson.Get(got.Text, "items.49.@keys").Raw, tt.budget)
		assert.EqualValues(t, 50, gjson.Get(got.Text, "total").Int())
	}
}

func TestWhenItemsMustGoTheEndsAndTheFailuresStay(t *testing.T) {
	items := tickets(2000)
	items[1000]["state"] = "failed"
	got := checked(t, marshal(t, items), compress.Options{MaxTokens: 400, Hint: hint})
	for _, want := range []string{`"id":9000`, `"id":10000`, `"id":10999`, "Ramp 1000 is stuck"} {
		assert.Contains(t, got.Text, want)
	}
	assert.Contains(t, got.Text, fmt.Sprintf("[… %d items omitted; recall", 2000-len(gjson.Get(got.Text, "#.id").Array())))
}

func TestItemsAreFoundInsideWrappers(t *testing.T) {
	var edges []map[string]any
	for _, ticket := range tickets(50) {
		edges = append(edges, map[string]any{"cursor": "Y3Vyc29y", "node": ticket})
	}
	got := checked(t, marshal(t, []any{map[string]any{"name": "ferry", "edges": edges}}), compress.Options{MaxTokens: 900})
	assert.Len(t, gjson.Get(got.Text, "0.edges.#.node.title").Array(), 50)
}

func TestWhiteSpaceGoesFirstAndIsNoCut(t *testing.T) {
	text := "{\n    \"z\": 1.50,\n    \"a\": [\n        12345678901234567890,\n        \"<\\u00e9>\"\n    ]\n}"
	got := checked(t, text, compress.Options{MaxTokens: count(text) - 1, Hint: hint})
	assert.Equal(t, compress.Result{Text: `{"z":1.50,"a":[12345678901234567890,"<\u00e9>"]}`, Format: "json"}, got)
}

func TestToolArgumentsKeepTheirKeysAndTheLinesOfAFile(t *testing.T) {
	file := repeat(30, "func step#() {\n"+strings.Repeat("\tfmt.Println(\"working\")\n", 30)+"}")
	got := checked(t, marshal(t, map[string]any{"path": "cmd/main.go", "content": file, "force": true}), compress.Options{MaxTokens: 900, Hint: hint})
	assert.Equal(t, `["content","force","path"]`, gjson.Get(got.Text, "@keys").Raw)
	assert.Equal(t, "cmd/main.go", gjson.Get(got.Text, "path").Str)
	content := gjson.Get(got.Text, "content").Str
	assert.Equal(t, 30, strings.Count(content, "func step"))
	assert.Contains(t, content, hint)
}

func TestMaxFieldCharsBoundsEachString(t *testing.T) {
	text := marshal(t, map[string]any{"short": "é\n", "long": []string{strings.Repeat("日本語", 900), strings.Repeat("b", 3000)}})
	for _, limit := range []int{2, 100, 2000} {
		got := checked(t, text, compress.Options{MaxFieldChars: limit, MaxChars: 10, Hint: hint})
		assert.True(t, got.Cut)
		assert.Equal(t, "é\n", gjson.Get(got.Text, "short").Str)
		for _, field := range gjson.Get(got.Text, "long").Array() {
			assert.LessOrEqual(t, utf8.RuneCountInString(field.Str), limit)
			assert.GreaterOrEqual(t, utf8.RuneCountInString(field.Str), limit*3/4)
		}
	}
}

func TestALargeMapIsShortenedLikeAnArray(t *testing.T) {
	versions := map[string]string{}
	for i := range 3000 {
		versions[fmt.Sprintf("package-%04d", i)] = "1.0.0"
	}
	got := checked(t, marshal(t, map[string]any{"name": "web", "packages": versions, "version": 3}), compress.Options{MaxTokens: 200})
	assert.Regexp(t, `^\{"name":"web","packages":\{"package-0000":"1.0.0",.*"…":"\[… \d+ keys omitted\]"\},"version":3\}$`, got.Text)
}

func TestJSONLinesStayJSONLinesAndKeepTheirErrors(t *testing.T) {
	quiet := repeat(1000, `{"time":"10:00:00","level":"info","msg":"request # served","bytes":512}`)
	got := checked(t, quiet+`{"time":"10:00:01","level":"error","msg":"disk full"}`+"\n"+quiet, compress.Options{MaxTokens: 400, Hint: hint})
	assert.Contains(t, got.Text, `"level":"error","msg":"disk full"`)
	assert.Contains(t, got.Text, "request 999 served")
	for line := range strings.Lines(got.Text) {
		assert.True(t, json.Valid([]byte(line)), line)
	}
}

func TestJSONAmongProseKeepsTheProse(t *testing.T) {
	for _, tt := range []struct{ before, after string }{{"Found 50 tickets:\n", "\nPage 1 of 2"}, {"200 OK: ", ""}, {"[info] fetched\n```json\n", "\n```"}} {
		got := checked(t, tt.before+marshal(t, tickets(50))+tt.after, compress.Options{MaxTokens: 800, Hint: hint})
		rest, hasBefore := strings.CutPrefix(got.Text, tt.before)
		rest, hasAfter := strings.CutSuffix(rest, tt.after)
		assert.True(t, hasBefore && hasAfter && json.Valid([]byte(rest)), got.Text)
		assert.Len(t, gjson.Get(rest, "#.id").Array(), 50)
	}
}

func TestMalformedJSONIsCutAsText(t *testing.T) {
	whole := marshal(t, tickets(50))
	for _, text := range []string{whole[:len(whole)-40], strings.Replace(whole, "null", "None", 1), strings.Repeat("[", 100_000)} {
		got := checked(t, text, compress.Options{MaxTokens: 300, Hint: hint})
		assert.Equal(t, "text", got.Format)
		assert.Contains(t, got.Text, hint)
	}
}

func TestTheRoomThatIdentifiersLeaveGoesToLabels(t *testing.T) {
	got := checked(t, marshal(t, tickets(50)), compress.Options{MaxTokens: 600, Hint: hint})
	assert.Len(t, gjson.Get(got.Text, "#.id").Array(), 50)
	assert.Equal(t, "Ramp 20 is stuck", gjson.Get(got.Text, "20.title").Str)
	assert.Greater(t, count(got.Text), 560)
}

func TestAnIdentifierIsNotShortenedToMakeRoomForALabel(t *testing.T) {
	items := make([]map[string]string, 20)
	for i := range items {
		items[i] = map[string]string{"path": fmt.Sprintf("%sfile%d.go", strings.Repeat("timetable/", 8), i), "title": strings.Repeat("Low tide. ", 20)}
	}
	for budget := 700; budget <= 1400; budget += 100 {
		got := checked(t, marshal(t, items), compress.Options{MaxTokens: budget})
		assert.Equal(t, items[19]["path"], gjson.Get(got.Text, "19.path").Str, budget)
	}
}
