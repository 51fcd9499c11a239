package screen

import (
	"slices"
	"strings"
)

// captionBytes is the longest text that is taken for the label of the field after it.
const captionBytes = 32

// isPassword recognises a password field in formats that do not mark them: by its
// label, or if it has none by the node before it, which may be nil.
func (n *Node) isPassword(previous *Node) bool {
	if n.kind != field {
		return false
	}
	// What is searched for or picked from a list is never masked.
	if role := strings.ToLower(n.Role); strings.Contains(role, "search") || role == "combobox" || role == "select" {
		return false
	}
	if n.Name != "" {
		return namesSecret(n.Name + " " + n.Detail)
	}
	return !n.Unmasked && previous != nil && previous.isText() && len(previous.Name) <= captionBytes && namesSecret(previous.Name)
}

func namesSecret(label string) bool {
	label = strings.ToLower(label)
	return slices.ContainsFunc([]string{"password", "passcode", "passphrase", "passwort", "contraseña", "mot de passe", "пароль", "密码", "パスワード", "비밀번호"},
		func(word string) bool { return strings.Contains(label, word) })
}

// hideValue removes what a password field holds, which some formats give as a child.
func (n *Node) hideValue() {
	holds := n.Value != "" && n.Value != n.Name // Android gives an empty field's hint as its text
	n.Value = ""
	var strip func(*Node)
	strip = func(parent *Node) {
		for _, child := range parent.Children {
			if k := kindOf(child.Role); k.mute() && !child.Verbatim && !namesSecret(child.Name) {
				holds = holds || child.Name != ""
				child.Name, child.Detail, child.Value = "", "", ""
				strip(child)
			}
		}
	}
	strip(n)
	n.Mark("password")
	if holds {
		n.Mark(filled)
	}
}
