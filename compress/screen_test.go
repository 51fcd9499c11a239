package compress_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"image"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/compress"
)

var update = flag.Bool("update", false, "rewrite testdata/outlines")

func fixture(t testing.TB, path ...string) string {
	data, err := os.ReadFile(filepath.Join("testdata", filepath.Join(path...)))
	require.NoError(t, err)
	return string(data)
}

// fixtures returns the files of a folder in testdata, by name.
func fixtures(t testing.TB, folder string) map[string]string {
	entries, err := os.ReadDir(filepath.Join("testdata", folder))
	require.NoError(t, err)
	files := map[string]string{}
	for _, e := range entries {
		files[e.Name()] = fixture(t, folder, e.Name())
	}
	return files
}

func optionsFor(name string) compress.Options {
	if strings.HasSuffix(name, ".html") {
		return compress.Options{Screens: compress.ForceScreens}
	}
	return compress.Options{}
}

func TestEachFormatHasItsOutline(t *testing.T) {
	for name, dump := range fixtures(t, "screens") {
		t.Run(name, func(t *testing.T) {
			got := checked(t, dump, optionsFor(name))
			require.NotNil(t, got.Screen)
			assert.False(t, got.Cut)
			assert.NotContains(t, got.Text, "hunter2", "a password is shown")
			assert.NotContains(t, got.Text, "Wrong address", "a hidden node is shown")
			assert.Equal(t, got.Text, compress.Compress(got.Text, compress.Options{}).Text, "an outline was outlined again")

			text := fmt.Sprintf("format: %s\ntitle: %q\nurl: %q\n\n%s", got.Format, got.Screen.Title, got.Screen.URL, got.Text)
			if *update {
				require.NoError(t, os.WriteFile(filepath.Join("testdata", "outlines", name+".golden"), []byte(text), 0o600))
			}
			assert.Equal(t, fixture(t, "outlines", name+".golden"), text)
		})
	}
}

func TestAControlKeepsItsAddressAndItsState(t *testing.T) {
	for _, tt := range []struct{ file, line string }{
		{"uiautomator.xml", `Button "Continue" #submit @540,1070 disabled`},
		{"uiautomator.xml", `EditText = "ada@example.com" #email @540,370 focused`},
		{"appium.xml", `CheckBox "Send me offers" #offers @540,910 unchecked`},
		{"droidbot.json", `Switch #stay @970,740 checked`},
		{"androidcontrol.json", `ImageButton "Navigate up" @70,170`},
		{"xcuitest.xml", `Switch "Stay signed in" @325,255 checked`},
		{"indexed.json", `3 Button "Continue" #submit @540,1070`},
		{"cdp.json", `107 link "Help" https://ferry.example/help?from=login`},
		{"playwright.md", `e12 button "Next: Ada's "trips"" disabled`},
		{"playwright.md", `e21 link "Book" /book?route=oban&time=09%3A15`},
		{"webarena.txt", `13 menuitem "Oban" selected`},
		{"devtools.txt", `1_6 button "Routes" expanded`},
		{"page.html", `textbox "PIN" name=secret password filled`},
		{"page.html", `button "Continue" #submit disabled`},
		{"page.html", `option "Oban" selected`},
	} {
		got := compress.Compress(fixture(t, "screens", tt.file), optionsFor(tt.file))
		assert.Contains(t, got.Text, tt.line+"\n", tt.file)
	}
}

func TestWhatAnAgentReadsIsNotTakenForAScreen(t *testing.T) {
	files := fixtures(t, "notscreens")
	files["page.html"] = fixture(t, "screens", "page.html")
	files["numbered"] = numbered(fixture(t, "screens", "playwright.md"))
	files["diff"] = strings.ReplaceAll("\n"+fixture(t, "screens", "uiautomator.xml"), "\n", "\n+")
	files["in Go"] = "package ui\n\nconst dump = `" + fixture(t, "screens", "xcuitest.xml") + "`\n"
	files["a reply in a test"] = "expect(reply).toBe(`\n" + fixture(t, "screens", "playwright.md") + "`);\n"
	files["a log of workers"] = repeat(500, "[#]<stdout>: epoch done")
	files["footnotes"] = repeat(500, `[#]<a href="/source/#">Source</a>`)
	files["examples far apart"] = repeat(4, "- button \"Go\" [ref=e#]\n"+strings.Repeat("\nA paragraph of the manual.\n", 200))
	for name, text := range files {
		got := compress.Compress(text, compress.Options{})
		assert.Nil(t, got.Screen, name)
		assert.Equal(t, text, got.Text, name)
	}
}

func TestTheModeForcesOrForbidsOutlines(t *testing.T) {
	dump := fixture(t, "screens", "appium.xml")
	assert.Equal(t, compress.Result{Text: dump, Format: "text"}, compress.Compress(dump, compress.Options{Screens: compress.NoScreens}))

	force := compress.Options{Screens: compress.ForceScreens}
	assert.Contains(t, compress.Compress(fixture(t, "notscreens", "form.json"), force).Text, `button "Continue"`)
	for _, text := range []string{"Clicked the button.", "- one\n- two", `{"error":"no such app"}`, "a < b, so </b>"} {
		got := compress.Compress(text, force)
		assert.Nil(t, got.Screen, text)
		assert.Equal(t, text, got.Text)
	}
}

func TestADumpIsFoundInsideAnEnvelope(t *testing.T) {
	for name, dump := range fixtures(t, "screens") {
		envelope, err := json.Marshal(map[string]any{"isError": true, "content": []any{map[string]string{"type": "text", "text": dump}}})
		require.NoError(t, err)
		want := compress.Compress(dump, optionsFor(name))
		got := checked(t, string(envelope), optionsFor(name))
		assert.Equal(t, want.Screen, got.Screen, name)
		assert.Equal(t, `{"content":[{"text":"[below]","type":"text"}],"isError":true}`+"\n"+want.Text, got.Text, name)
	}
}

func TestADumpIsFoundInsideMarkdown(t *testing.T) {
	for _, name := range []string{"appium.xml", "droidbot.json", "browsergym.txt"} {
		got := checked(t, "The tap failed. The screen is now:\n```\n"+fixture(t, "screens", name)+"```\nBattery: 12%", compress.Options{Hint: hint})
		assert.Regexp(t, "(?s)^The tap failed. The screen is now:\n```\n.*screen outline.*3fa9c1d2.*```\nBattery: 12%$", got.Text, name)
	}
}

func TestADumpThatDoesNotParseIsOrdinaryText(t *testing.T) {
	xml := fixture(t, "screens", "appium.xml")
	deep := `<node class="android.view.View" bounds="[0,0][9,9]" clickable="true">`
	for name, text := range map[string]string{
		"XML cut short":  xml[:len(xml)-200],
		"unmatched tag":  strings.Replace(xml, "</android.widget.ScrollView>", "</oops>", 1),
		"JSON cut short": fixture(t, "screens", "maestro.json")[:2000],
		"XML too deep":   "<hierarchy>" + strings.Repeat(deep, 1500) + strings.Repeat("</node>", 1500) + "</hierarchy>",
		"JSON too deep":  strings.Repeat(`{"role":"AXButton","position":[1,2],"children":[`, 1500) + strings.Repeat("]}", 1500),
	} {
		assert.Equal(t, compress.Result{Text: text, Format: "text"}, compress.Compress(text, compress.Options{}), name)
	}
}

func TestChildIDsThatFormACycleLoseNoNode(t *testing.T) {
	dump := strings.Replace(fixture(t, "screens", "cdp.json"), `"childIds": ["10"]`, `"childIds": ["10", "1", "9", "77"]`, 1)
	assert.Equal(t, compress.Compress(fixture(t, "screens", "cdp.json"), compress.Options{}), compress.Compress(dump, compress.Options{}))
}

func TestAPasswordIsHiddenEvenIfThereIsNoRoomForTheHeader(t *testing.T) {
	dump := "- textbox \"Email\" [ref=e1]\n- textbox \"Password\" [ref=e2]: hunter2\n- button \"Go\" [ref=e3]"
	got := checked(t, dump, compress.Options{Hint: hint})
	assert.Equal(t, "e1 textbox \"Email\"\ne2 textbox \"Password\" password filled\ne3 button \"Go\"", got.Text)
}

func TestATinyScreenIsRecognisedAndLeftAlone(t *testing.T) {
	dump := "- link \"A\" [ref=e1]\n- link \"B\" [ref=e2]\n- link \"C\" [ref=e3]"
	got := compress.Compress(dump, compress.Options{Hint: hint})
	assert.NotNil(t, got.Screen)
	assert.Equal(t, dump, got.Text)
}

func TestAParserOfYourOwnComesFirst(t *testing.T) {
	nodes := []compress.Node{{Role: "pane", Children: []compress.Node{
		{Role: "knob", Name: "Gain", Value: "7", Control: true, Bounds: image.Rect(0, 0, 20, 40), States: []string{"clickable"}},
		{Role: "textbox", Name: "Key", Ref: "k2", Value: "hunter2", Password: true},
	}}}
	parsers := []compress.Parser{
		{Format: "unfinished"},
		{Format: "never", Parse: func(string) (compress.Dump, bool) { return compress.Dump{}, false }},
		{Format: "mixer", Parse: func(string) (compress.Dump, bool) {
			return compress.Dump{Title: "Desk", Before: "ok", After: "bye", Nodes: nodes}, true
		}},
	}
	got := checked(t, fixture(t, "screens", "appium.xml"), compress.Options{Parsers: parsers})
	assert.Equal(t, compress.Result{
		Text:   "ok\n[screen outline, refs first, @centre]\nknob \"Gain\" = \"7\" @10,20 clickable\nk2 textbox \"Key\" password filled\nbye",
		Format: "mixer", Screen: &compress.Screen{Title: "Desk"},
	}, got)
	assert.Equal(t, "hunter2", nodes[0].Children[1].Value, "the parser's nodes were changed")
}

func TestATinyDumpWithAPasswordKeepsTheHintIfThatFits(t *testing.T) {
	dump := "- textbox \"Email\" [ref=e1]\n- textbox \"Password\" [ref=e2]: hunter2\n- button \"Go\" [ref=e3] [cursor=pointer]"
	got := checked(t, dump, compress.Options{Hint: hint})
	assert.Equal(t, "["+hint+"]\ne1 textbox \"Email\"\ne2 textbox \"Password\" password filled\ne3 button \"Go\"", got.Text)
}

func TestEveryDumpInAPayloadIsOutlined(t *testing.T) {
	first := fixture(t, "screens", "uiautomator.xml")
	second := strings.NewReplacer("Continue", "Pay", "org.example.ferry", "org.example.bank").Replace(first)
	for name, payload := range map[string]string{
		"text":     "Before:\n" + first + "After the tap:\n" + second + "Battery: 12%",
		"envelope": marshal(t, []string{first, "After the tap:\n" + second + "Battery: 12%"}),
	} {
		got := checked(t, payload, compress.Options{})
		assert.Regexp(t, `(?s)# is org.example.ferry:id/.*"Continue" #submit .*\nAfter the tap:\n.*"Pay" #org.example.bank:id/submit .*\nBattery: 12%$`, got.Text, name)
		assert.NotContains(t, got.Text, "hunter2", name)
	}
}
