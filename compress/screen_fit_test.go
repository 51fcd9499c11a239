package compress_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/compress"
)

// repeat joins n lines, each with its number in place of every #.
func repeat(n int, line string) string {
	var b strings.Builder
	for i := range n {
		b.WriteString(strings.ReplaceAll(line, "#", fmt.Sprint(i)) + "\n")
	}
	return b.String()
}

// article is a Playwright snapshot of n paragraphs, each followed by a link.
func article(n int) string {
	return "- Page URL: https://ferry.example/news\n- Page Snapshot:\n- main [ref=m]:\n" + repeat(n,
		"  - generic [ref=g#]:\n    - paragraph [ref=p#]: Notice # says that the morning sailing is delayed by fog in the sound.\n"+
			"    - link \"Story #\" [ref=e#] [cursor=pointer]:\n      - /url: https://ferry.example/news/#?utm_source=front")
}

func TestOverBudgetControlsComeBeforeProse(t *testing.T) {
	got := checked(t, article(100), compress.Options{MaxTokens: 1400, Hint: hint})
	assert.True(t, got.Cut)
	for i := range 100 {
		assert.Contains(t, got.Text, fmt.Sprintf("e%d link \"Story %[1]d\"", i))
	}
	assert.Contains(t, got.Text, `p0 "Notice 0 says that the morning sailing is delayed by fog in the sound."`+"\n")
	assert.NotContains(t, got.Text, "Notice 99")
	omitted := 100 - strings.Count(got.Text, "Notice")
	assert.Contains(t, got.Text, fmt.Sprintf("; %d nodes omitted; 100 lines without a link target or the end of a text; %s]", omitted, hint))
}

func TestOneSnapshotLargerThanTheWindowKeepsTheFocusAndTheDialog(t *testing.T) {
	dump := article(3000) + "  - text: Where to?\n  - textbox \"Port\" [active] [ref=f1]\n" + repeat(50, `  - button "Page #" [ref=b#]`) +
		"  - alertdialog [ref=d1]:\n    - text: Your session ends soon\n    - button \"Stay\" [ref=d2]\n"
	got := checked(t, dump, compress.Options{MaxTokens: 600, Hint: hint})
	for _, want := range []string{"Page URL: https://ferry.example/news", "Where to?", `f1 textbox "Port" focused`, "session ends soon", `d2 button "Stay"`, "controls among them", hint} {
		assert.Contains(t, got.Text, want)
	}
	assert.Greater(t, count(got.Text), 550, "the budget is wasted")
}

func TestALongListOfOptionsDoesNotCrowdOutOtherControls(t *testing.T) {
	dump := "- combobox \"Country\" [ref=c]:\n" + repeat(300, `  - option "Country #" [ref=o#]`) + "  - option \"Wales\" [selected] [ref=w]\n- button \"Save\" [ref=s]\n"
	for _, opts := range []compress.Options{{MaxTokens: 400}, {Limits: compress.Limits{Children: 20}}} {
		got := checked(t, dump, opts)
		assert.True(t, got.Cut)
		assert.Contains(t, got.Text, "w option \"Wales\" selected\ns button \"Save\"")
		assert.Contains(t, got.Text, "Country 19")
		assert.NotContains(t, got.Text, "Country 200")
	}
}

func TestLongSurroundingsShareTheBudget(t *testing.T) {
	dump := "### Console\n" + repeat(2000, "- [LOG] frame # drawn") + article(20)
	got := checked(t, dump, compress.Options{MaxTokens: 1500, Hint: hint})
	assert.True(t, got.Cut)
	for _, want := range []string{"### Console\n", "Page URL: https://ferry.example/news", "Notice 19", "news/19?utm_source=front"} {
		assert.Contains(t, got.Text, want)
	}
}

func TestAUsersMessageKeepsItsEndsAroundAnOutline(t *testing.T) {
	task := "OBJECTIVE: Book the 09:15.\nPREVIOUS ACTIONS:\n" + repeat(5, "#: click [e#]")
	for name, text := range map[string]string{
		"in the middle": "OBSERVATION:\n" + article(400) + task,
		"at the end":    task + article(400),
		"alone":         fixture(t, "screens", "appium.xml"),
	} {
		got := checked(t, text, compress.Options{MaxTokens: 1000, KeepEnds: true, Hint: hint})
		require.NotNil(t, got.Screen, name)
		assert.Contains(t, got.Text, "[screen outline", name)
		lines := strings.Split(strings.TrimSpace(text), "\n")
		assert.True(t, strings.HasPrefix(got.Text, lines[0]), name)
		for _, line := range lines[len(lines)-6:] {
			assert.Contains(t, got.Text, line[:min(len(line), 200)], name)
		}
	}
}

func TestLimits(t *testing.T) {
	outline := func(dump string, limits compress.Limits) (lines []string, cut bool) {
		got := checked(t, dump, compress.Options{Limits: limits})
		_, nodes, _ := strings.Cut(got.Text[strings.Index(got.Text, "[screen outline"):], "\n")
		return strings.Split(strings.TrimRight(nodes, "\n"), "\n"), got.Cut
	}

	t.Run("nodes go to controls first", func(t *testing.T) {
		lines, cut := outline(article(150), compress.Limits{Nodes: 200})
		assert.True(t, cut)
		assert.Len(t, lines, 200)
		assert.Equal(t, 150, strings.Count(strings.Join(lines, "\n"), " link "))
	})
	t.Run("depth counts after wrappers, and lifts what is deeper", func(t *testing.T) {
		var dump strings.Builder
		for i, node := range []string{"generic", `region "A"`, "generic", "generic", `region "B"`, `region "C"`, `region "D"`, `button "Go"`} {
			fmt.Fprintf(&dump, "%s- %s [ref=e%d]:\n", strings.Repeat("  ", i), node, i)
		}
		lines, cut := outline(dump.String(), compress.Limits{Depth: 2})
		assert.False(t, cut)
		assert.Equal(t, []string{`e1 region "A"`, ` e4 region "B"`, `  e5 region "C"`, `  e6 region "D"`, `  e7 button "Go"`}, lines)
	})
	t.Run("children past the limit stay only if they are controls", func(t *testing.T) {
		lines, cut := outline(article(30), compress.Limits{Children: 20})
		assert.True(t, cut)
		assert.Len(t, lines, 1+10+30)
	})
	t.Run("web elements bound a flat list, and not a tree", func(t *testing.T) {
		lines, _ := outline(marshal(t, webElements(90)), compress.Limits{WebElements: 25, Nodes: 5})
		assert.Len(t, lines, 25)
		_, cut := outline(article(30), compress.Limits{WebElements: 25})
		assert.False(t, cut)
	})
	t.Run("actions", func(t *testing.T) {
		lines, cut := outline(marshal(t, elementsJSON(2)), compress.Limits{Actions: 1})
		assert.True(t, cut)
		assert.Contains(t, lines, ` AXSlider "Preview size" = "0.5" @1100,880 actions=AXIncrement`)
	})
}
