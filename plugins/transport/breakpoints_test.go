package transport_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/winnow/winnow/plugins/transport"
	"github.com/winnow/winnow/wire"
)

func TestCacheBreakpoints(t *testing.T) {
	const short, long = `,"cache_control":{"type":"ephemeral"}`, `,"cache_control":{"type":"ephemeral","ttl":"1h"}`
	text := func(text, marker string) string { return `{"type":"text","text":"` + text + `"` + marker + `}` }
	turn := func(role string, blocks ...string) string {
		return `{"role":"` + role + `","content":[` + strings.Join(blocks, ",") + `]}`
	}
	// request ends with a round of n+1 blocks after the turn "previous".
	request := func(fields, previous string, n int) string {
		reply := strings.TrimSuffix(strings.Repeat(text("reply", "")+",", n), ",")
		return fmt.Sprintf(`{"system":"system"%s,"messages":[%s,%s,%s,%s,%s]}`, fields, turn("user", text("task", "")),
			turn("assistant", text("ok", "")), turn("user", previous), turn("assistant", reply), turn("user", text("end", "")))
	}
	tools := func(n int) string {
		return `,"tools":[` + strings.TrimSuffix(strings.Repeat(`{"name":"t"`+short+`},`, n), ",") + `]`
	}
	plain := text("previous", "")
	for name, tc := range map[string]struct{ body, want string }{
		"the last call's end is within reach": {request("", plain, 18), "system task end"},
		"the last call's end is out of reach": {request("", plain, 19), "system task previous end"},
		"the caller's markers count":          {request(tools(2), plain, 19), "previous end"},
		"the caller has used them all":        {request(tools(4), plain, 1), ""},
		"markers inside blocks count":         {request(tools(2), `{"type":"search_result","content":[`+text("a", short)+`]}`, 1), "end"},
		"the request's own marker is its end": {request(short, plain, 1), "system task"},
		"no short entry precedes a long one":  {request("", text("previous", long), 1), "system:1h task:1h previous:1h end"},
		"thinking cannot be marked": {`{"messages":[` + turn("user", text("task", "")) + "," +
			turn("assistant", text("ok", ""), `{"type":"thinking","thinking":"hmm","signature":"s"}`) + `]}`, "task ok"},
		"no messages": {`{"messages":[]}`, ""},
	} {
		t.Run(name, func(t *testing.T) {
			network := answering(response(500, ""))
			exchange(t, &transport.Transport{Base: network, CacheBreakpoints: true}, post("/v1/messages", tc.body))
			sent, err := wire.Anthropic.DecodeRequest([]byte(network.bodies[0]))
			require.NoError(t, err)
			var marked []string
			for _, m := range sent.Messages {
				for _, p := range m.Parts {
					if p.Cache != "" {
						marked = append(marked, strings.TrimSuffix(p.Text+":"+gjson.Get(p.Cache, "ttl").Str, ":"))
					}
				}
			}
			assert.Equal(t, tc.want, strings.Join(marked, " "))
			assert.LessOrEqual(t, strings.Count(network.bodies[0], "cache_control"), 4)
		})
	}
}

func TestOnlyAnthropicGetsBreakpoints(t *testing.T) {
	network := answering(response(200, answer))
	exchange(t, &transport.Transport{Base: network, CacheBreakpoints: true}, post(chatPath, history))
	assert.Equal(t, []string{history}, network.bodies)
}
