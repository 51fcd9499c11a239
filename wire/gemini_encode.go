package wire

import (
	"cmp"
	"slices"
	"strings"

	"github.com/winnow/winnow/chat"
	"github.com/winnow/winnow/internal/rawjson"
)

// noSignature is the value that Google documents for a call which Gemini did not make.
const noSignature = "skip_thought_signature_validator"

// A geminiTurns encodes turns. Gemini pairs a result with its call by name and
// by place, so it needs to know each result's call.
type geminiTurns struct {
	exchanges []chat.Exchange
	answers   map[*chat.ToolResult]int // an index into exchanges
}

func (g gemini) encodeRequest(e *encoder, o *rawjson.Object, req *chat.Request) {
	if o.Has("model") { // otherwise the URL names it
		o.SetString("model", req.Model)
	}
	t := geminiTurns{exchanges: chat.Exchanges(req.Messages), answers: map[*chat.ToolResult]int{}}
	for i, exchange := range t.exchanges {
		t.answers[exchange.Result] = i
	}
	system, turns := e.turns(req.Messages)
	if len(system) > 0 {
		if raw := e.turn(system, t.encodeSystem); raw != "" {
			o.Set(spelling(*o, "systemInstruction"), raw)
		}
	}
	o.Set("contents", rawjson.Array(each(turns, func(turn []chat.Message) string { return e.turn(turn, t.encodeTurn) })))
	setList(o, "tools", g.encodeTools(e, req.Tools))

	key := spelling(*o, "generationConfig")
	config := rawjson.Fields(o.Get(key))
	if field := spelling(config, "maxOutputTokens"); limit(config.Get(field)) != req.MaxOutputTokens {
		setLimit(&config, field, req.MaxOutputTokens)
		o.Set(key, config.String())
	}
}

func (t geminiTurns) encodeSystem(e *encoder, system []chat.Message) string {
	var o rawjson.Object
	if setList(&o, "parts", each(e.partsOf(system), func(p chat.Part) string { return t.encodePart(e, p) })); len(o) == 0 {
		return ""
	}
	fill(&o, e.rest(system[0].Native))
	return o.String()
}

// encodeTurn returns "" for a turn none of whose parts this format can hold. A
// turn of results must have as many parts as there were calls, so what hooks
// added to it follows as a second turn.
func (t geminiTurns) encodeTurn(e *encoder, turn []chat.Message) string {
	rest, parts := e.rest(turn[0].Native), e.partsOf(turn)
	var added []chat.Part
	role := `"user"`
	switch turn[0].Role {
	case chat.RoleAssistant:
		role, parts = `"model"`, t.sign(e, parts)
	case chat.RoleTool:
		parts, added = t.arrange(e, turn)
	}
	o := rawjson.Of("role", role)
	if was := rest.Get("role"); was.Raw == absent {
		o = nil
	} else if was.Exists() && was.Raw != placeholder {
		o.Set("role", was.Raw)
	}
	setList(&o, "parts", each(parts, func(p chat.Part) string { return t.encodePart(e, p) }))
	var out []string
	if o.Has("parts") || len(turn[0].Parts) == 0 && !e.converted {
		fill(&o, rest)
		out = append(out, o.String())
	}
	if len(added) > 0 {
		out = append(out, t.encodeTurn(e, []chat.Message{{Role: chat.RoleUser, Parts: added}}))
	}
	return strings.Join(slices.DeleteFunc(out, func(raw string) bool { return raw == "" }), ",")
}

// sign gives the first call of a turn the stand-in for a signature, if the call
// came from elsewhere, or a hook has removed its own.
func (geminiTurns) sign(e *encoder, parts []chat.Part) []chat.Part {
	if i := slices.IndexFunc(parts, isCall); i >= 0 {
		p, rest := parts[i], e.rest(parts[i].Native)
		wasSigned := rest.Get(spelling(rest, "thoughtSignature")).Raw == placeholder
		if e.foreign(p.Native) || p.Signature == "" && (wasSigned || !e.own(p.Native)) {
			parts[i] = chat.Part{Kind: chat.KindCall, Call: p.Call, Signature: noSignature}
		}
	}
	return parts
}

// arrange returns the parts that stay in a turn of results, and those that must follow it.
func (t geminiTurns) arrange(e *encoder, turn []chat.Message) (parts, added []chat.Part) {
	var said []chat.Part
	for _, m := range turn {
		for _, p := range m.Parts {
			switch {
			case isResult(p):
				if parts = append(parts, p); !t.holdsMedia(e, p) {
					media, _ := split(p.Result.Content, isMedia)
					added = append(added, mediaOf(p.Result, media)...)
				}
			case m.Role == chat.RoleTool:
				added = append(added, p)
			default:
				said = append(said, p)
			}
		}
	}
	if slices.ContainsFunc(turn, e.built) {
		slices.SortStableFunc(parts, func(a, b chat.Part) int { return cmp.Compare(t.answers[a.Result], t.answers[b.Result]) })
	}
	return append(parts, said...), added
}

// holdsMedia reports whether the caller put media inside this result, which only newer models accept.
func (geminiTurns) holdsMedia(e *encoder, p chat.Part) bool {
	rest := e.rest(p.Native)
	return rest.Get(spelling(rest, "functionResponse")).Get("parts").Raw == placeholder
}

func (t geminiTurns) encodePart(e *encoder, p chat.Part) string {
	var o rawjson.Object
	rest := e.rest(p.Native)
	// put sets o's key to what build makes of the fields that were left under it.
	put := func(key string, build func(inner *rawjson.Object, left rawjson.Object)) {
		var inner rawjson.Object
		key = spelling(rest, key)
		build(&inner, rawjson.Fields(rest.Get(key)))
		nest(&o, key, inner, rest)
	}
	switch {
	case p.Kind == chat.KindText:
		o.SetString("text", p.Text)
	case p.Kind == chat.KindReasoning && e.own(p.Native):
		o = rawjson.Of("text", rawjson.Quote(p.Text), "thought", "true")
	case isCall(p):
		put("functionCall", func(c *rawjson.Object, left rawjson.Object) {
			c.SetString("id", p.Call.ID)
			c.SetString("name", p.Call.Name)
			if arguments := objectArguments(p.Call); arguments != "{}" || !left.Has("args") {
				c.Set("args", arguments)
			}
		})
	case isResult(p):
		put("functionResponse", func(r *rawjson.Object, left rawjson.Object) { t.encodeResult(e, r, p, left) })
	case isMedia(p) && inlined(p.Media).Data != "":
		put("inlineData", func(m *rawjson.Object, left rawjson.Object) {
			m.SetString(spelling(left, "mimeType"), typeOf(inlined(p.Media)))
			m.SetString("data", inlined(p.Media).Data)
		})
	case isMedia(p):
		put("fileData", func(m *rawjson.Object, left rawjson.Object) {
			m.SetString(spelling(left, "mimeType"), typeOfURL(p.Media))
			m.SetString(spelling(left, "fileUri"), p.Media.URL)
		})
	case p.Kind == chat.KindOpaque && e.own(p.Native):
		return rest.String()
	default:
		return ""
	}
	if !e.foreign(p.Native) {
		o.SetString(spelling(rest, "thoughtSignature"), p.Signature)
	}
	if fill(&o, rest); len(o) == 0 {
		return ""
	}
	return o.String()
}

// encodeResult writes the response as an object, whatever a hook has made of its text.
func (t geminiTurns) encodeResult(e *encoder, o *rawjson.Object, p chat.Part, left rawjson.Object) {
	r, name := p.Result, p.Result.Name
	if i, ok := t.answers[r]; ok {
		name = cmp.Or(name, t.exchanges[i].Call.Name)
	}
	o.SetString("id", r.ID)
	o.SetString("name", name)
	media, content := split(r.Content, isMedia)
	content, _ = split(content, func(p chat.Part) bool { return p.Kind == chat.KindText })
	texts := each(content, func(p chat.Part) string { return p.Text })
	text := strings.Join(texts, "\n")
	switch wrapper := rawjson.Fields(left.Get("response")); {
	case len(wrapper) == 1:
		o.Set("response", rawjson.Of(wrapper[0].Key, rawjson.Quote(text)).String())
	case rawjson.IsObject(text) && (!r.IsError || strings.Contains(text, `"error"`)):
		o.Set("response", text)
	case r.IsError:
		o.Set("response", rawjson.Of("error", rawjson.Quote(text)).String())
	default:
		o.Set("response", rawjson.Of("output", rawjson.Quote(text)).String())
	}
	if t.holdsMedia(e, p) {
		setList(o, "parts", each(media, func(p chat.Part) string { return t.encodePart(e, p) }))
	}
}

// encodeTools undoes [gemini.decodeTools]. Functions that hooks add join the entry before them.
func (gemini) encodeTools(e *encoder, tools []chat.Tool) []string {
	var entries, declarations []string
	var entry rawjson.Object
	list := "functionDeclarations"
	flush := func() {
		if setList(&entry, list, declarations); len(declarations) > 0 {
			entries = append(entries, entry.String())
		}
		entry, declarations = nil, nil
	}
	for _, t := range tools {
		rest := e.rest(t.Native)
		if t.Name == "" {
			flush()
			entries = append(entries, e.tools([]chat.Tool{t}, func(chat.Tool) string { return rest.String() })...)
			continue
		}
		if key := spelling(rest, "functionDeclarations"); rest.Has(key) {
			flush()
			list, entry = key, rawjson.Fields(rest.Take(key))
		}
		declarations = append(declarations, e.tools([]chat.Tool{t}, func(t chat.Tool) string {
			at := slices.IndexFunc(schemaKeys, func(key string) bool { return rest.Get(key).Raw == placeholder })
			o := e.declaration(t, schemaKeys[max(at, 0)])
			fill(&o, rest)
			return o.String()
		})...)
	}
	flush()
	return entries
}
