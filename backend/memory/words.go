package memory

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"switchboard/sessions/search"
)

// commonWords say nothing of what a text is about. They are written as search.Terms gives them.
const commonWords = ` about after again all also always am an and any are as at be because been before being both but by can could
 did do does doing don done each else even ever every for from get give had has have he hello help her here hi him his how if in instead
 into is isn it its just know let like likes ll make may me might more most much must my need needs never no not now of off ok okay on once
 one only operator or other our out over please prefer preferred prefers rather re really same see shall she should so some such tell than
 thank thanks that the their them then there these they thing things this those to too try up us use used user uses using ve very want
 wants was way we well were what when where which while who why will with without would yes yet you your
 aber auch auf aus bitte das dem den der die du ein eine einen es fur ich im immer ist mit nicht oder sie sind und von wie wir zu
 au avec ce dans de des en est et il je la le les ne nous ou par pas pour que qui sur toujours tu un une vous
 al como con del el em las lo los nao para por se sempre siempre um uma una che di non per
 не на по что это как для из всегда 一个 这个 那个 可以 什么 使用 不要 一下 `

// contrastWords turn the sense of the words after them. "t" is what is left of "n't".
const contrastWords = ` avoid avoids instead never no not over t than without nicht nie kein jamais pas nunca nao non не 不 别 `

func listed(list, word string) bool {
	return strings.Contains(list, " "+word+" ") || strings.Contains(list, " "+word+"\n")
}

// key is the same for texts that differ only in case, spacing or a last full stop.
// Other punctuation counts: "C++" is not "C#".
func key(text string) string {
	return strings.TrimRight(strings.Join(strings.Fields(strings.ToLower(norm.NFKC.String(text))), " "), ".!。")
}

// unspaced reports whether a term is one character of a script that search.Terms splits so.
func unspaced(term string) bool {
	r, _ := utf8.DecodeRuneInString(term)
	return r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
}

// keyword returns the telling word that starts at terms[i], if there is one. Where each character
// is a term, one alone would match nearly any text, so two make a word, with a space between them.
func keyword(terms []string, i int) (word string, ok bool) {
	term := terms[i]
	if !unspaced(term) {
		return term, utf8.RuneCountInString(term) > 1 && !listed(commonWords, term)
	}
	if i+1 == len(terms) || !unspaced(terms[i+1]) {
		return "", false
	}
	pair := term + terms[i+1]
	// Chinese particles, and kana with no kanji beside them, join words and are in most sentences.
	grammar := strings.ContainsAny(pair, "的了们吗呢吧是") || !strings.ContainsFunc(pair, func(r rune) bool { return !unicode.Is(unicode.Hiragana, r) })
	return term + " " + terms[i+1], !grammar && !listed(commonWords, pair)
}

// keywords returns a text's telling words in order, each once.
func keywords(text string) (words []string) {
	terms, seen := search.Terms(text), map[string]bool{}
	for i := range terms {
		if word, ok := keyword(terms, i); ok && !seen[word] {
			words, seen[word] = append(words, word), true
		}
	}
	return words
}

// gist is the sorted set of what a text speaks of. What it speaks against is marked, so that
// "tabs over spaces" shares nothing with "spaces over tabs".
func gist(text string) (words []string) {
	for _, clause := range strings.FieldsFunc(text, func(r rune) bool { return strings.ContainsRune(".,;\n。，；", r) }) {
		terms, mark := search.Terms(clause), ""
		for i, term := range terms {
			// A single letter or digit is no use in a search, but tells "Python 2" from "Python 3".
			if word, ok := keyword(terms, i); listed(contrastWords, term) {
				mark = "!"
			} else if ok || len(term) == 1 && !listed(" a i s ", term) {
				words = append(words, mark+strings.TrimSuffix(word, "s"))
			}
		}
	}
	slices.Sort(words)
	return slices.Compact(words)
}

// repeats reports whether one gist adds next to nothing to a known one: no word, or one in five and drops none.
func repeats(words, known []string) bool {
	shared := 0
	for _, word := range words {
		if _, ok := slices.BinarySearch(known, word); ok {
			shared++
		}
	}
	return shared > 0 && (shared == len(words) || shared == len(known) && shared*5 >= len(words)*4)
}
