// Package search turns text into the terms of a full-text index, and shows where a query matches.
// It does the splitting itself, because a database's own takes a sentence of Chinese for one word.
package search

import (
	"iter"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// termBytes is where a long term, such as a hash, is cut.
const termBytes = 48

// token is a term and the bytes of the text that it stands for.
type token struct {
	term       string
	start, end int
}

// standsAlone picks out the scripts that put no spaces between words. Each of their characters is a term.
func standsAlone(r rune) bool {
	return r >= 0xE00 && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// unstroke replaces the small letters that Unicode does not take apart into a plain one and an accent.
var unstroke = strings.NewReplacer("ß", "ss", "ł", "l", "ø", "o", "đ", "d", "ħ", "h", "æ", "ae", "œ", "oe").Replace

// fold gives a character, with its marks, the form that it shares with its other cases and accents.
func fold(character string) string {
	if r, _ := utf8.DecodeRuneInString(character); r >= 0x900 && !unicode.In(r, unicode.Latin, unicode.Greek) {
		return strings.ToLower(character)
	}
	return unstroke(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToLower(unicode.ToUpper(r))
	}, norm.NFD.String(character)))
}

func tokens(text string) iter.Seq[token] {
	return func(yield func(token) bool) {
		var (
			characters norm.Iter
			term       []byte
			start      int
		)
		flush := func(end int) bool {
			more := len(term) == 0 || yield(token{string(term), start, end})
			term, start = term[:0], end
			return more
		}
		for characters.InitString(norm.NFKC, text); !characters.Done(); {
			at := characters.Pos()
			character := characters.Next()
			r, _ := utf8.DecodeRune(character)
			alone := standsAlone(r)
			word := alone || unicode.IsLetter(r) || unicode.IsNumber(r) || unicode.IsMark(r) && len(term) > 0
			if (alone || !word) && !flush(at) {
				return
			}
			switch {
			case !word:
				start = characters.Pos()
			case len(term) >= termBytes:
			case len(character) == 1:
				term = append(term, byte(unicode.ToLower(r)))
			default:
				term = append(term, fold(string(character))...)
			}
			if alone && !flush(characters.Pos()) {
				return
			}
		}
		flush(len(text))
	}
}

// Terms splits a text at all but letters and digits, without case or accents.
func Terms(text string) (terms []string) {
	for t := range tokens(text) {
		terms = append(terms, t.term)
	}
	return terms
}

// Phrase is terms that must follow one another.
type Phrase struct {
	Terms []string
	// Open is set if the last of them need only begin a word.
	Open bool
}

// Parse reads a query, in which nothing is an operator. Each of its words is a phrase, and all must match.
func Parse(query string) (phrases []Phrase) {
	for word := range strings.FieldsSeq(query) {
		if terms := Terms(word); terms != nil {
			phrases = append(phrases, Phrase{terms, utf8.RuneCountInString(terms[len(terms)-1]) > 1})
		}
	}
	return phrases
}

// ends reports whether the last tokens are the phrase.
func (p Phrase) ends(seen []token) bool {
	n := len(p.Terms)
	return len(seen) >= n && slices.EqualFunc(seen[len(seen)-n:len(seen)-1], p.Terms[:n-1], func(t token, term string) bool { return t.term == term }) &&
		(seen[len(seen)-1].term == p.Terms[n-1] || p.Open && strings.HasPrefix(seen[len(seen)-1].term, p.Terms[n-1]))
}

// Snippet returns one line of a text from around its first match, and the parts of that line which match.
func Snippet(text string, phrases []Phrase) (snippet string, matches []string) {
	const before, length = 60, 200
	var seen []token
	from := -1
	for t := range tokens(text) {
		if from >= 0 && t.end > from+length && matches != nil {
			break
		}
		seen = append(seen, t)
		for _, p := range phrases {
			if !p.ends(seen) {
				continue
			}
			start := seen[len(seen)-len(p.Terms)].start
			if from < 0 {
				from = max(0, start-before)
			}
			matches = append(matches, strings.Join(strings.Fields(text[start:t.end]), " "))
		}
	}
	from = max(from, 0)
	to := min(from+length, len(text))
	snippet = strings.Join(strings.Fields(strings.ToValidUTF8(text[from:to], "")), " ")
	if from > 0 {
		snippet = "…" + snippet
	}
	if to < len(text) {
		snippet += "…"
	}
	slices.Sort(matches)
	return snippet, append([]string{}, slices.Compact(matches)...)
}
