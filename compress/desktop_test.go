package compress_test

import (
	"encoding/json"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/winnow/winnow/compress"
)

// axNode is a node as a macOS agent's elementsJson tool reports it.
type axNode struct {
	Role            string   `json:"role"`
	RoleDescription string   `json:"roleDescription"`
	Name            string   `json:"name"`
	Description     string   `json:"description"`
	Value           any      `json:"value"`
	Position        [2]int   `json:"position"`
	Size            [2]int   `json:"size"`
	Enabled         bool     `json:"enabled"`
	Focused         bool     `json:"focused"`
	Selected        bool     `json:"selected"`
	Actions         []string `json:"actions"`
	Subrole         string   `json:"subrole"`
	Children        []axNode `json:"children"`
}

func ax(role, description, name string, value any, x, y, w, h int, children ...axNode) axNode {
	n := axNode{
		Role: role, RoleDescription: description, Description: description, Name: name, Value: value, Enabled: true,
		Position: [2]int{x, y}, Size: [2]int{w, h}, Actions: []string{"AXShowMenu"}, Children: append([]axNode{}, children...),
	}
	if role == "AXButton" || role == "AXCheckBox" {
		n.Actions = []string{"AXPress"}
	}
	return n
}

// elementsJSON is a mail window with the given number of messages.
func elementsJSON(messages int) map[string]any {
	var rows []axNode
	for i := range messages {
		y := 120 + 60*i
		rows = append(rows, ax("AXRow", "table row", "", nil, 200, y, 1000, 60, ax("AXCell", "cell", "", nil, 200, y, 1000, 60,
			ax("AXImage", "image", "", nil, 204, y+20, 12, 12),
			ax("AXGroup", "group", "", nil, 220, y, 980, 60,
				ax("AXStaticText", "text", "", fmt.Sprintf("Harbour office %d", i), 220, y+4, 300, 18),
				ax("AXStaticText", "text", "", fmt.Sprintf("Your booking %d is confirmed", 4100+i), 220, y+24, 700, 18),
				ax("AXStaticText", "text", "", fmt.Sprintf("09:%02d", i%60), 1120, y+4, 60, 18)))))
	}
	rows[0].Selected = true
	closer := ax("AXButton", "close button", "", nil, 8, 32, 14, 16)
	closer.Subrole = "AXCloseButton"
	reply := ax("AXButton", "button", "Reply", nil, 400, 30, 40, 40)
	reply.Enabled = false
	search := ax("AXTextField", "search text field", "Search", "ferry", 900, 36, 280, 28)
	search.Focused, search.Subrole = true, "AXSearchField"
	secret := ax("AXTextField", "secure text field", "", "hunter2", 20, 860, 160, 24)
	secret.Subrole = "AXSecureTextField"
	slider := ax("AXSlider", "slider", "Preview size", 0.5, 1020, 870, 160, 20)
	slider.Actions = []string{"AXIncrement", "AXDecrement"}
	return map[string]any{"status": "success", "execution_time_ms": 840, "ui_data": map[string]any{"windows": []axNode{
		ax("AXWindow", "standard window", "Inbox", nil, 0, 25, 1200, 875, closer,
			ax("AXToolbar", "toolbar", "", nil, 0, 25, 1200, 52, ax("AXGroup", "group", "", nil, 400, 30, 40, 40, reply),
				ax("AXCheckBox", "toggle button", "Unread only", 1, 500, 30, 40, 40), ax("AXGroup", "group", "", nil, 900, 30, 280, 40, search)),
			ax("AXSplitGroup", "split group", "", nil, 0, 77, 1200, 780, ax("AXScrollArea", "scroll area", "", nil, 200, 77, 1000, 780,
				ax("AXTable", "table", "Messages", nil, 200, 77, 1000, 780, rows...))),
			secret, slider),
	}}}
}

// webElements is a page of search results, as the flat list of that agent's other tool.
func webElements(n int) map[string]any {
	var elements []map[string]any
	for i := range n {
		role, name, value := "AXGroup", "", ""
		switch i % 6 {
		case 1:
			role, name = "AXLink", fmt.Sprintf("Timetable for route %d", i)
		case 2:
			role, value = "AXStaticText", fmt.Sprintf("Timetable for route %d", i-1)
		case 4:
			role, value = "AXStaticText", fmt.Sprintf("Sails daily, from £%d", i)
		case 5:
			role = "AXImage"
		}
		y := 100 + 90*(i/6) + 30*(i%6/3)
		elements = append(elements, map[string]any{"role": role, "name": name, "value": value, "description": "", "position": []int{180, y}, "size": []int{420, 24}})
	}
	return map[string]any{"status": "success", "execution_time_ms": 1210, "ui_data": map[string]any{"elements": elements}}
}

func marshal(t testing.TB, v any) string {
	data, err := json.MarshalIndent(v, "", "  ")
	require.NoError(t, err)
	return string(data)
}

func TestTheDesktopAgentsResults(t *testing.T) {
	for name, tt := range map[string]struct {
		result map[string]any
		title  string
		want   []string
	}{
		"elementsJson": {elementsJSON(25), "Inbox", []string{
			`AXButton "close button" @15,40`,
			`AXButton "Reply" @420,50 disabled`,
			`AXCheckBox "Unread only" @520,50 checked`,
			`AXTextField "Search" ("search text field") = "ferry" @1040,50 focused`,
			`AXTextField "secure text field" @100,872 password filled`,
			`AXSlider "Preview size" = "0.5" @1100,880 actions=AXIncrement,AXDecrement`,
			"AXRow selected", `"Harbour office 24"`, `"Your booking 4124 is confirmed" @570,1593`, `"09:24"`,
		}},
		"webElements": {webElements(120), "", []string{`AXLink "Timetable for route 115" @390,1822`, `"Sails daily, from £118"`}},
	} {
		t.Run(name, func(t *testing.T) {
			dump := marshal(t, tt.result)
			bare := checked(t, dump, compress.Options{})
			saved := 100 - 100*float64(count(bare.Text))/float64(count(dump))
			t.Logf("%.1f%% of the tokens saved, without the screenshot", saved)
			assert.GreaterOrEqual(t, saved, 88.0)

			shot := screenshot(t)
			tt.result["screenshot"] = map[string]any{"inlineData": map[string]string{"mimeType": "image/png", "data": shot}}
			got := checked(t, marshal(t, tt.result), compress.Options{})
			assert.Equal(t, &compress.Screen{Title: tt.title}, got.Screen)
			require.Len(t, got.Images, 1)
			assert.Equal(t, shot, got.Images[0].Data)
			assert.NotContains(t, got.Text, "hunter2")
			for _, want := range append(tt.want, `"status":"success"`, "[image/png taken out of the text]") {
				assert.Contains(t, got.Text, want)
			}
		})
	}
}

func TestAMissingAppStaysAnError(t *testing.T) {
	const result = `{"status":"success","ui_data":{"error":"Mail is not running"}}`
	assert.Equal(t, compress.Result{Text: result, Format: "json"}, compress.Compress(result, compress.Options{Screens: compress.ForceScreens}))
}
