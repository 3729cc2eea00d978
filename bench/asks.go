package main

import (
	"cmp"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"

	"switchboard/backend/offers"
	"switchboard/backend/policy"
	"switchboard/sessions"
	"switchboard/sessions/protocol"
)

// setting is one way to run agents, and one row of the report.
type setting struct {
	name string
	mode sessions.Mode
	// rules returns those that hold in a project, given the commands from which they may be learnt.
	rules func(p corpusProject, past []command) []sessions.Rule
	// alsoAsks, if set, reports whether a command that the policy allows still leads to a prompt, as for a new host.
	alsoAsks func(c command, rules []sessions.Rule) bool
	// most is the target, as a percentage. Zero means that there is none.
	most float64
}

func settings() []setting {
	return []setting{
		{name: "ask", mode: sessions.ModeAsk, rules: noRules},
		{name: "auto with the starter sets", mode: sessions.ModeAuto, rules: starterRules},
		{name: "auto with those and the project's offers", mode: sessions.ModeAuto, rules: projectRules},
		{name: "auto with those and all offers", mode: sessions.ModeAuto, rules: offeredRules, most: 30},
		{name: "sandbox with the registries' set", mode: sessions.ModeYolo, rules: registryRules, alsoAsks: leavesSandbox, most: 10},
	}
}

func registryRules(corpusProject, []command) []sessions.Rule {
	sets := protocol.Starters()
	return sets[slices.IndexFunc(sets, func(set protocol.Starter) bool { return set.Name == "registries" })].Rules
}

// leavesSandbox counts a host each time, though a session asks about one only once a turn.
func leavesSandbox(c command, rules []sessions.Rule) bool {
	isNew := func(host string) bool {
		return policy.Replay(policy.Folder{}, sessions.Tool{Host: host + ":443"}, rules).Verdict != policy.Allow
	}
	destroys := policy.HarmOf(policy.Folder{Dir: "/project"}, c.tool()).Loss != ""
	return !policy.Contains(c.tool()) || c.outside || destroys || slices.ContainsFunc(c.hosts, isNew)
}

func noRules(corpusProject, []command) []sessions.Rule { return nil }

func starterRules(corpusProject, []command) (rules []sessions.Rule) {
	for _, set := range protocol.Starters() {
		rules = append(rules, set.Rules...)
	}
	return rules
}

func projectRules(p corpusProject, _ []command) []sessions.Rule { return offeredRules(p, nil) }

// offeredRules takes every offer that is made once a person has approved what the starter sets left to them.
func offeredRules(p corpusProject, past []command) []sessions.Rule {
	folder := policy.Folder{Dir: p.dir}
	rules := starterRules(p, nil)
	var prompts []offers.Prompt
	for _, c := range past {
		prompts = append(prompts, offers.Prompt{Folder: folder, Tool: c.tool(), Rules: rules, Approved: true})
	}
	project := offers.Uncovered(must(offers.FromProject(p.dir)).Offers, folder, rules)
	for _, offer := range offers.Propose(project, prompts).Offers {
		rules = append(rules, offer.Rule)
	}
	return rules
}

// asks judges each command of the corpus in each setting. With SHOW_ASKS set to a row's name, it lists those that ask there.
func (bench) asks() (figures []figure) {
	scratch := must(filepath.EvalSymlinks(must(os.MkdirTemp("", "bench-asks"))))
	defer func() { check(os.RemoveAll(scratch)) }()
	home := filepath.Join(scratch, ".switchboard")
	machine := policy.Policy{Home: home, Worktrees: filepath.Join(home, "worktrees"), Program: filepath.Join(home, "program")}
	projects := unpackCorpus(scratch)
	for _, s := range settings() {
		f := figure{Unit: "%"}
		asked, total := 0, 0
		for _, p := range projects {
			count := s.countAsks(machine, p)
			asked += count
			total += len(p.commands)
			f.Names = append(f.Names, p.name)
			f.Values = append(f.Values, percentage(count, len(p.commands)))
		}
		share := percentage(asked, total)
		f.Work = fmt.Sprintf("Of %d commands, those that ask in %s", total, s.name)
		f.Names = slices.Insert(f.Names, 0, "all")
		f.Values = slices.Insert(f.Values, 0, share)
		if s.most > 0 {
			f = f.against(fmt.Sprintf("at most %g", s.most), share <= s.most)
		}
		figures = append(figures, f)
	}
	return figures
}

// countAsks judges the even commands by rules from the odd ones and the other way round, so none by a rule that it taught.
func (s setting) countAsks(machine policy.Policy, p corpusProject) (count int) {
	var halves [2][]command
	for i, c := range p.commands {
		halves[i%2] = append(halves[i%2], c)
	}
	for i, half := range halves {
		rules := s.rules(p, halves[1-i])
		for _, c := range half {
			decision := machine.Decide(s.mode, policy.Folder{Dir: p.dir}, c.tool(), rules)
			if decision.Verdict != policy.Ask && (s.alsoAsks == nil || !s.alsoAsks(c, rules)) {
				continue
			}
			count++
			if os.Getenv("SHOW_ASKS") == s.name {
				log.Printf("%.100q %s", c.line, cmp.Or(decision.Coverage, &sessions.Coverage{}).Obstacle)
			}
		}
	}
	return count
}

func percentage(part, whole int) float64 { return 100 * float64(part) / float64(whole) }
