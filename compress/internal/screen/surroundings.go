package screen

import "strings"

// convincingBytes is the size at which a dump counts however much text is around
// it. A smaller one may be an example in a document.
const convincingBytes = 4096

// IsQuoted reports whether a dump that takes size bytes of a text's total is only
// quoted there: in a string of a source file, or as an example in a document.
func (d Dump) IsQuoted(size, total int) bool {
	return d.InSource() || size < convincingBytes && size < total/2 && !d.isAnnounced()
}

// InSource reports whether a multi-line string opens shortly before the dump.
func (d Dump) InSource() bool {
	const reach = 1024
	for line := range strings.Lines(d.Before[max(0, len(d.Before)-reach):]) {
		line = strings.TrimSpace(line)
		if strings.HasSuffix(line, "`") && strings.Count(line, "`") == 1 {
			return true
		}
		for _, opener := range []string{`"""`, "'''", `"""\`, `r#"`, `R"(`, `@"`, ": |", ": |-"} {
			if strings.HasSuffix(line, opener) {
				return true
			}
		}
	}
	return false
}

// isAnnounced reports whether a browser tool's own heading stands before the dump.
func (d Dump) isAnnounced() bool {
	const reach = 200
	before := d.Before[max(0, len(d.Before)-reach):]
	for _, heading := range []string{"- Page Snapshot", "### Snapshot\n", "## Latest page snapshot", "[Start of page]", "(current): "} {
		if strings.Contains(before, heading) {
			return true
		}
	}
	return len(d.Nodes) > 0 && IsPage(d.Nodes[0].Role)
}

// Identify fills in the title and the URL, from the page's own node or else from
// the lines that browser tools print around a dump.
func (d *Dump) Identify() {
	for _, n := range d.Nodes {
		if IsPage(n.Role) {
			d.offer(n.Name, n.URL)
		}
	}
	var tab string
	for _, text := range []string{d.Before, d.After} {
		for line := range strings.Lines(text) {
			key, value, _ := strings.Cut(strings.Trim(line, "- \t\r\n"), ": ")
			switch key = strings.ToLower(key); {
			case key == "page title", key == "title", key == "page", strings.HasSuffix(key, "(current)"):
				d.offer(value, "")
			case key == "page url", key == "url", key == "current url":
				d.offer("", value)
			case key == "current tab":
				tab = "tab " + strings.ToLower(value)
			case key == tab && tab != "":
				url, title, _ := strings.Cut(value, " - ")
				d.offer(title, url)
			}
		}
	}
}

func (d *Dump) offer(title, url string) {
	if d.Title == "" {
		d.Title = strings.TrimSpace(title)
	}
	if d.URL == "" {
		d.URL = strings.TrimSpace(url)
	}
}
