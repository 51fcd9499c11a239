package chat

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode/utf8"
)

// RepairMessage mends what is wrong inside one message, and says what that
// was. It replaces invalid UTF-8, wraps tool arguments that are not JSON as
// {"input": ...}, and removes parts that hold nothing. A message with an
// unknown role becomes a user message.
func RepairMessage(m Message) (Message, []string) {
	var r mender
	switch m.Role {
	case RoleSystem, RoleUser, RoleAssistant, RoleTool:
	default:
		r.note("unknown role")
		m.Role = RoleUser
	}
	m.Parts = r.parts(m.Parts, m.Role)
	if m.Role != RoleTool && slices.ContainsFunc(m.Parts, blank) && !slices.ContainsFunc(m.Parts, spoken) {
		r.note("the only text is white space")
		m.Parts = slices.DeleteFunc(slices.Clone(m.Parts), blank)
	}
	return m, r.faults
}

func blank(p Part) bool {
	return p.Kind == KindText && p.Signature == "" && strings.TrimSpace(p.Text) == ""
}

func spoken(p Part) bool { return p.Kind == KindText && !blank(p) }

type mender struct{ faults []string }

func (r *mender) note(fault string) { r.faults = append(r.faults, fault) }

// parts returns the same slice unless one of its parts needs mending. The role
// is empty for the content of a result.
func (r *mender) parts(parts []Part, role Role) []Part {
	before := len(r.faults)
	var mended []Part
	for i, p := range parts {
		sound := len(r.faults) == before
		p, keep := r.part(p, role)
		if len(r.faults) == before {
			continue
		}
		if sound {
			mended = slices.Clone(parts[:i])
		}
		if keep {
			mended = append(mended, p)
		}
	}
	if len(r.faults) == before {
		return parts
	}
	return mended
}

func (r *mender) part(p Part, role Role) (_ Part, keep bool) {
	switch {
	case p.Kind == KindText && (p.Text != "" || p.Signature != "" || role == ""):
		if p.Signature == "" {
			p.Text = r.text(p.Text)
		}
	case p.Kind == KindCall && p.Call != nil && role != RoleAssistant:
		r.note("tool call outside an assistant message")
		p = Text(r.text(p.Call.Name + " " + p.Call.Arguments))
	case p.Kind == KindCall && p.Call != nil:
		p.Call = r.call(*p.Call)
	case p.Kind == KindResult && p.Result != nil && role == "":
		r.note("tool result inside a tool result")
		p = Text(r.text(p.Result.Text()))
	case p.Kind == KindResult && p.Result != nil:
		result := *p.Result
		result.Content = r.parts(result.Content, "")
		p.Result = &result
	case p.Kind == KindMedia && p.Media != nil, p.Kind == KindReasoning, p.Kind == KindOpaque:
	case p.Kind == "" && p.Text != "":
		r.note("text part without a kind")
		p.Kind, p.Text = KindText, r.text(p.Text)
	default:
		r.note("empty part")
		return p, false
	}
	return p, true
}

func (r *mender) text(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	r.note("invalid UTF-8")
	return strings.ToValidUTF8(s, "\uFFFD")
}

func (r *mender) call(call ToolCall) *ToolCall {
	if call.Name == "" {
		r.note("tool call without a name")
		call.Name = "unnamed"
	}
	if call.Arguments = r.text(call.Arguments); json.Valid([]byte(call.Arguments)) {
		return &call
	}
	r.note("tool arguments are not JSON")
	if strings.TrimSpace(call.Arguments) == "" {
		call.Arguments = "{}"
	} else {
		quoted, _ := json.Marshal(call.Arguments) // a string always encodes
		call.Arguments = `{"input":` + string(quoted) + `}`
	}
	return &call
}
