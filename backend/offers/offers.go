// Package offers proposes rules that allow, in bulk: from a project's own files, and from what people have approved.
// It saves none, and runs nothing that it reads.
package offers

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

const (
	// leastApprovals keeps what was approved only once from becoming a rule among many.
	leastApprovals = 2
	mostLearnt     = 50
)

// Prompt is a past request that was put to a person.
type Prompt struct {
	Folder policy.Folder
	Tool   sessions.Tool
	// Rules are those that hold for its session now.
	Rules []sessions.Rule
	// Neither is set if no person answered it.
	Approved, Rejected bool
}

// IsOpen reports whether the present rules do not allow it.
func (p Prompt) IsOpen() bool {
	return policy.Replay(p.Folder, p.Tool, p.Rules).Verdict != policy.Allow
}

// allowedBy returns the indexes of the offers that together would allow it, or none.
func (p Prompt) allowedBy(offers []protocol.Offer) (indexes []int) {
	decision := policy.Replay(p.Folder, p.Tool, slices.Concat(p.Rules, rulesOf(offers)))
	if decision.Verdict != policy.Allow {
		return nil
	}
	for _, rule := range decision.Rules {
		text := rule.String()
		isSame := func(offer protocol.Offer) bool {
			return slices.Equal(offer.Rule.Command, rule.Command) && offer.Rule.String() == text
		}
		if i := slices.IndexFunc(offers, isSame); i >= 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

func rulesOf(offers []protocol.Offer) []sessions.Rule {
	rules := make([]sessions.Rule, len(offers))
	for i, offer := range offers {
		rules[i] = offer.Rule
	}
	return rules
}

// Uncovered leaves out the offers for commands that some rules already allow, ask about or deny.
func Uncovered(offers []protocol.Offer, folder policy.Folder, rules []sessions.Rule) []protocol.Offer {
	return slices.DeleteFunc(slices.Clone(offers), func(offer protocol.Offer) bool {
		example := strings.ReplaceAll(strings.Join(offer.Rule.Command, " "), "=*", "=1")
		tool := sessions.Tool{Kind: sessions.ToolExecute, Command: example}
		return len(policy.Replay(folder, tool, rules).Rules) > 0
	})
}

// Propose adds what prompts teach to a project's offers, and counts the prompts that they would have saved.
// It offers nothing that would have allowed a request which a person rejected.
func Propose(project []protocol.Offer, prompts []Prompt) protocol.ProposeResult {
	open := slices.DeleteFunc(slices.Clone(prompts), func(p Prompt) bool { return !p.IsOpen() })
	learnt, skipped := learn(project, open)
	offers, refused := withoutRejected(slices.Concat(project, learnt), open)
	result := protocol.ProposeResult{Offers: []protocol.Offer{}, Prompts: len(prompts), Skipped: []string{}}
	result.Skipped = append(result.Skipped, slices.Concat(refused, skipped)...)
	for _, prompt := range open {
		indexes := prompt.allowedBy(offers)
		if len(indexes) > 0 {
			result.Saved++
		}
		for _, i := range indexes {
			offers[i].Saves++
		}
	}
	for _, offer := range offers {
		offer.Caution = cautionFor(offer.Rule)
		result.Offers = append(result.Offers, offer)
	}
	slices.SortStableFunc(result.Offers, func(a, b protocol.Offer) int { return cmp.Compare(b.Saves, a.Saves) })
	return result
}

// learn returns the narrow rules that approved prompts have needed again and again, besides those that are offered already.
func learn(offered []protocol.Offer, prompts []Prompt) (learnt []protocol.Offer, skipped []string) {
	approvals := map[string]int{}
	rules := map[string]sessions.Rule{}
	for _, prompt := range prompts {
		if !prompt.Approved {
			continue
		}
		counted := map[string]bool{}
		for _, rule := range policy.SuggestForPast(prompt.Folder, prompt.Tool, slices.Concat(prompt.Rules, rulesOf(offered))) {
			key := withoutVariables(rule).String()
			rules[key] = withVariablesOf(rules[key], rule)
			if !counted[key] {
				counted[key] = true
				approvals[key]++
			}
		}
	}
	keys := slices.Sorted(maps.Keys(rules))
	slices.SortStableFunc(keys, func(a, b string) int { return cmp.Compare(approvals[b], approvals[a]) })
	for _, key := range keys {
		if approvals[key] < leastApprovals || len(learnt) == mostLearnt {
			break
		}
		rule := rules[key]
		if reason := unfitForBulk(rule); reason != "" {
			skipped = append(skipped, rule.String()+": "+reason)
			continue
		}
		learnt = append(learnt, protocol.Offer{Rule: rule, Source: fmt.Sprintf("approved %d times", approvals[key])})
	}
	return learnt, skipped
}

func withoutVariables(rule sessions.Rule) sessions.Rule {
	_, rule.Command = rule.Words()
	return rule
}

// withVariablesOf returns a rule that permits any value for its own variables and for those of an earlier one.
// A suggestion names only variables that do not change what runs.
func withVariablesOf(earlier, rule sessions.Rule) sessions.Rule {
	variables, words := rule.Words()
	before, _ := earlier.Words()
	var all []string
	for _, variable := range slices.Concat(before, variables) {
		name, _, _ := strings.Cut(variable, "=")
		all = append(all, name+"=*")
	}
	slices.Sort(all)
	rule.Command = slices.Concat(slices.Compact(all), words)
	return rule
}

// lasting matches the words of commands and scripts that are apt to act beyond the workspace, or to destroy something.
var lasting = regexp.MustCompile(`(?i)(?:^|[^a-z])(deploy|publish|release|push|upload|prod|production|migrate|seed|drop|reset|` +
	`delete|destroy|purge|prune|install|uninstall|login|send|create|merge|rebase|apply|switch|sudo|ssh|scp|rsync|` +
	`curl|wget|docker|kubectl|helm|terraform|aws|gcloud|az)(?:$|[^a-z])`)

// lastingWord returns the first such word in a text, if there is one.
func lastingWord(text string) string {
	if found := lasting.FindStringSubmatch(text); found != nil {
		return found[1]
	}
	return ""
}

// unfitForBulk says why a rule deserves more thought than one tick among many.
func unfitForBulk(rule sessions.Rule) string {
	if word := lastingWord(strings.Join(rule.Command, " ")); word != "" {
		return fmt.Sprintf("with %q, it may act beyond the workspace or destroy something", word)
	}
	switch {
	case rule.CheckNew() != nil:
		return "it cannot be written as a rule"
	case rule.Host != "" || rule.Tool == sessions.OutsideTool:
		return "it would open a way out of the sandbox"
	case len(rule.Command) > 0:
		return ""
	case rule.Path == "":
		return "nothing tells what this tool does"
	case strings.ContainsAny(rule.Path[:1], "/~.") || strings.Contains(rule.Path, ":"):
		return "its files are hidden, or outside the workspace"
	}
	return ""
}

func withoutRejected(offers []protocol.Offer, prompts []Prompt) (kept []protocol.Offer, skipped []string) {
	for _, prompt := range prompts {
		// Once one offer has gone, another may cover the same request.
		for prompt.Rejected {
			indexes := prompt.allowedBy(offers)
			if len(indexes) == 0 {
				break
			}
			slices.Sort(indexes)
			for _, i := range slices.Backward(slices.Compact(indexes)) {
				skipped = append(skipped, offers[i].Rule.String()+": it would have allowed a request that a person rejected")
				offers = slices.Delete(offers, i, i+1)
			}
		}
	}
	return offers, skipped
}

// formats matches the commands that can rewrite whichever source files they are given.
var formats = regexp.MustCompile(`(^|[ /])((go|go |cargo )fmt|prettier|eslint|biome|black|isort|ruff \w+)$`)

func cautionFor(rule sessions.Rule) string {
	if policy.ReadsAnywhere(rule) {
		return "reads files outside the workspace too"
	}
	command := strings.Join(withoutVariables(rule).Command, " ")
	switch {
	case strings.HasPrefix(command, "make "), strings.HasPrefix(command, "just "):
		return "allows further targets after this one"
	case command == "mkdir", command == "touch", formats.MatchString(command):
		return "writes outside the workspace too"
	case command == "npm ci", command == "uv sync":
		return "downloads packages and runs their scripts"
	}
	return ""
}
