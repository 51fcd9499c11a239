package rules

import (
	"slices"
	"strings"

	"github.com/winnow/winnow/memory/internal/terms"
)

var (
	// negations includes those of a few other languages, since a missed one would be merged away.
	negations = terms.SetOf("not no never cannot dont doesnt nicht kein keine pas jamais não nunca non niet geen не нет")
	// fillers change nothing in what a statement claims.
	fillers = terms.SetOf(`a an the am is are do does really very quite also too still just now currently anymore longer
		absolutely definitely actually much lot`)
	// plainWords are in too many facts to tie any two together.
	plainWords = terms.SetOf(`user live lives lived move moved work works worked like likes love loves enjoy enjoys prefer prefers hate hates
		use uses used own owns run runs need needs want wants go goes get got make makes based located called named name
		favourite favorite new old good great lot now still always never usually year years one two three file exists read changed`)
)

func negates(word string) bool { return negations[word] || strings.HasSuffix(word, "n't") }

// Negations counts the words by which text denies something.
func Negations(text string) (n int) {
	for _, word := range words(text) {
		if negates(word) {
			n++
		}
	}
	for _, mark := range []string{"不", "没", "沒", "ない", "ません"} {
		n += strings.Count(text, mark)
	}
	return n
}

// Negated reports whether text denies something.
func Negated(text string) bool { return Negations(text) > 0 }

// Gist returns the stems by which statements are compared, in order, without fillers and negations.
func Gist(a *terms.Analyzer, text string) []string {
	var gist []string
	for _, word := range words(strings.ReplaceAll(text, "'m ", " ")) {
		if word != "" && !fillers[word] && !negates(word) {
			gist = append(gist, a.Stem(word))
		}
	}
	return gist
}

// Concepts returns the words through which a fact may link to others.
func Concepts(a *terms.Analyzer, text string) []string {
	var concepts []string
	for _, word := range words(text) {
		word = strings.TrimSuffix(word, "'s")
		if !plainWords[word] && strings.Trim(word, "0123456789") != "" && len(a.Terms(word)) > 0 && !slices.Contains(concepts, word) {
			concepts = append(concepts, word)
		}
	}
	return concepts
}

var pleasantries = terms.SetOf(`ok okay yes yeah yep no nope sure thanks thank you please hi hello hey bye goodbye good great fine cool nice perfect right
	alright awesome sounds looks continue proceed go ahead on next done do it that that's is this got morning evening night so very much a lot`)

// SmallTalk reports whether text only keeps a conversation going, as "Sounds good, go on" does.
func SmallTalk(text string) bool {
	return !slices.ContainsFunc(terms.Words(text), func(word string) bool { return !pleasantries[word] })
}

// Hints returns words that people use to ask about a relation, so that "Where
// do I live?" finds "I moved to Porto".
func Hints(relation string) string {
	if strings.HasPrefix(relation, StylePrefix) {
		return "prefer style answer reply"
	}
	switch kind, _, _ := strings.Cut(relation, " "); kind {
	case "home":
		return "live home city location based"
	case "employer":
		return "work job employer company"
	case "occupation":
		return "work job occupation profession"
	case "likes", "prefers":
		return "like prefer favourite favorite"
	case "diet", "allergy":
		return kind + " eat food meal dinner lunch cook recipe restaurant"
	case "name":
		return "name call"
	case "age":
		return "age old"
	case "origin":
		return "origin hometown born"
	}
	return ""
}
