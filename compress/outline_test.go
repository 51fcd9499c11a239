package compress_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/compress"
)

// outlineOf returns the outline of a fragment, without its header. The filler
// goes after it, shows nothing, and makes outlining worth while.
func outlineOf(t *testing.T, fragment, filler string) string {
	got := checked(t, fragment+strings.Repeat(filler, 30), compress.Options{Screens: compress.ForceScreens})
	_, outline, _ := strings.Cut(got.Text, "\n")
	return strings.TrimSpace(outline)
}

func TestWhatATextTreeShows(t *testing.T) {
	const aria, gym = "\n- generic [ref=e99]", "\n[99] generic ''"
	for name, tt := range map[string]struct{ dump, filler, want string }{
		"a password known by its caption": {"- text: Password\n- textbox [ref=e1]: hunter2", aria, "\"Password\"\ne1 textbox password filled"},
		"a search for passwords":          {`- searchbox "Search passwords" [ref=e1]: ferry`, aria, `e1 searchbox "Search passwords" = "ferry"`},
		"a choice about a password":       {`[1] combobox 'Password expiry' value='Never'`, gym, `1 combobox "Password expiry" = "Never"`},
		"a list's letters":                {"[1] button 'Go'\nListMarker 'b)'\nStaticText 'Fares'\nListMarker '•'", gym, "1 button \"Go\"\n\"b) | Fares\""},
		"a field that is invalid":         {`[1] textbox 'Port', invalid='spelling'`, gym, `1 textbox "Port" invalid`},
	} {
		assert.Equal(t, tt.want, outlineOf(t, tt.dump, tt.filler), name)
	}
}

func TestBrowserUsesOlderLines(t *testing.T) {
	for dump, want := range map[string]string{
		"[1]<a >Next page />":                       `1 link "Next page"`,
		"[1]<a >n=2 />":                             `1 link "n=2"`,
		"[1]<a title='Basket'>cart\nTwo tickets />": `1 link "cart Two tickets" ("Basket")`,
		"[1]<button aria-label=Routes > Islands />": `1 button "Routes > Islands"`,
	} {
		got := outlineOf(t, dump+"\n[2]<input type=text"+strings.Repeat(" invalid=false", 9)+" />", "")
		assert.Equal(t, want+"\n2 input", got)
	}
}

func TestWhatAPageShows(t *testing.T) {
	for page, want := range map[string]string{
		`<p>Was <del>£20</del>, now £10</p>`:                                 `"Was ~~£20~~, now £10"`,
		`<p><b id="l">Postcode</b><input aria-labelledby="l"></p>`:           `textbox "Postcode"`,
		`<fieldset disabled><button>A</button></fieldset><button>B</button>`: "button \"A\" disabled\nbutton \"B\"",
		`<input autocomplete="current-password" value="hunter2">`:            `textbox password filled`,
		`<dialog>Sure?</dialog>`:                                             `dialog "Sure?" hidden`,
		`<iframe title="Card payment"></iframe>`:                             `"Card payment"`,
		`<a href="https://ferry.example/a">https://ferry.example/a</a>`:      `link "https://ferry.example/a"`,
	} {
		assert.Equal(t, want, outlineOf(t, page, "<div></div>"))
	}
}

func TestAPageThatIsMostlyDataIsStillAPage(t *testing.T) {
	page := "<!-- saved -->\n<!DOCTYPE html><h1>Sailings</h1><script>\n" + marshal(t, tickets(20)) + "\n</script>"
	assert.Equal(t, "[screen outline]\nh1 \"Sailings\"", checked(t, page, compress.Options{Screens: compress.ForceScreens}).Text)
}

func TestShortenedLinkTargetsCanBeHadBack(t *testing.T) {
	page := repeat(12, `<li><a href="https://ferry.example/route/#">Route #</a></li>`) + `
		<li><a href="https://ferry.example.org/">Elsewhere</a></li>
		<li><a href="/tickets/book?route=1">Book</a></li>
		<li><a href="/tickets/book?route=1">Book</a></li>
		<li><a href="/tickets/book?route=2">Book</a></li>
		<li><a href="/tickets/book?route=1">Book</a></li>`
	got := checked(t, page, compress.Options{Screens: compress.ForceScreens}).Text
	assert.Contains(t, got, "[screen outline, ~/ is https://ferry.example/, ^ is the target last given for that label]\n")
	assert.Contains(t, got, `link "Route 11" ~/route/11
link "Elsewhere" https://ferry.example.org/
link "Book" /tickets/book?route=1
link "Book" ^
link "Book" /tickets/book?route=2
link "Book" /tickets/book?route=1`)
}

func TestACheckboxThatSaysItIsNotCheckedIsUnchecked(t *testing.T) {
	tree := map[string]any{"role": "WebArea", "children": []any{map[string]any{"role": "checkbox", "name": "Bicycle", "checked": false}}}
	assert.Contains(t, checked(t, marshal(t, tree), compress.Options{}).Text, `checkbox "Bicycle" unchecked`)
}
