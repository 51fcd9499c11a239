package audience_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/winnow/winnow/audience"
	"github.com/winnow/winnow/chat"
)

const (
	addressed = "addressed to this agent"
	inPassing = "mentions this agent only in passing"
	toOthers  = "mentions only others"
	toAll     = "from a human, to everyone"
)

func TestMentions(t *testing.T) {
	for want, texts := range map[string][]string{
		addressed: {
			"@ada go", "@ADA: go", "  @Ada", "@ada.", "@ada's turn", "@ada请看", "＠ａｄａ go", "Hello.\n\n@ada go", "@bo wait\r\n@ada go",
			"@bo @ada go", "@bo, @cy and @ada: go", "@bo/@ada go", "@小明、@ada go", "**@ada** go", "- @ada go", "2. @ada go", "- team\n    - @ada go",
			"```\ncode\n```\n@ada go", "```one line```\n@ada go", "a stray ` mark\n@ada go",
		},
		inPassing: {"Ask @ada", "@bo ask @ada", "@bo: @ada says no", "(@ada)", "> @ada go", "`x` @ada", "请@ada看", "1984 @ada"},
		toOthers:  {"@bo go", "@adam go", "@ada-2 go", "@ada_b go", "@ada.smith go", "Thanks, @bo", "@bo mail ada@ada.org"},
		toAll: {
			"", "Hello", "Write to bo@ada.org", "bo@ada", "bo_@ada.org", "用户@例子.com", "See https://example.com/@ada", "@ada/parser is out",
			"3 @ $5, @10:30, @", "`@ada`", "``a ` @ada``", "```\n@ada\n```", "~~~py\n@ada\n~~~", "````\n```\n@ada\n````", "```\n@ada", "Code:\n\n    @ada\n    @bo",
		},
	} {
		for _, text := range texts {
			in, reason := audience.DefaultRule("ada", from(human, text))
			assert.Equal(t, want, reason, "%q", text)
			assert.Equal(t, want == addressed || want == toAll, in, "%q from a human", text)

			in, _ = audience.DefaultRule("ada", from(agent("bo"), text))
			assert.Equal(t, want == addressed, in, "%q from an agent", text)
		}
	}
}

func TestNamesMatchInAnyCaseAndScript(t *testing.T) {
	for name, text := range map[string]string{
		"Мария":        "@МАРИЯ, привет",
		"Οδυσσέας":     "@ΟΔΥΣΣΈΑΣ",
		"Weiß":         "@WEISS",
		"José":         "@JOSE\u0301 hola",
		"İpek":         "@ipek",
		"小明":           "@小明请看一下",
		"철수":           "@철수님 안녕",
		"राम":          "@राम नमस्ते",
		"سارة":         "@سارة، مرحبا",
		"Data Analyst": "@data analyst go",
		"007":          "@007 go",
	} {
		in, _ := audience.DefaultRule(name, from(agent("bo"), text))
		assert.True(t, in, name)
	}
	in, _ := audience.DefaultRule("राम", from(agent("bo"), "@रामू"))
	assert.False(t, in, "a vowel sign makes another name")
}

func FuzzAnOpeningMentionAlwaysAddresses(f *testing.F) {
	f.Add("``@\xff`~~~\n    @ada/")
	f.Fuzz(func(t *testing.T, text string) {
		audience.DefaultRule(text, chat.User(text))
		audience.DefaultRule("ada", chat.User(text))
		in, _ := audience.DefaultRule("ada", from(agent("bo"), "@ada "+text))
		assert.True(t, in)
	})
}
