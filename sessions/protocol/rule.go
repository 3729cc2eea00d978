package protocol

import (
	"slices"
	"time"

	"switchboard/sessions"
)

// The methods about approval rules.
var (
	RuleAdd = define[RuleParams, RuleResult](Spec{
		Name: "rule/add", Role: sessions.Operator, Route: Here,
		Doc: "Saves a rule for this machine and those that have joined it, and settles the pending requests that it " +
			"covers. Adding one that is there already returns that. One of the last 100 that were removed gets its id and " +
			"its uses back.",
	})
	RuleAddAll = define[RulesParams, RulesResult](Spec{
		Name: "rule/addAll", Role: sessions.Operator, Route: Here,
		Doc: "Saves several, all or none.",
	})
	RuleRemove = define[RuleIDParams, RuleResult](Spec{
		Name: "rule/remove", Role: sessions.Operator, Route: Here,
		Doc: "Removes a rule. One that denies or asks needs an admin.",
	})
	RuleList = define[MachineParams, ListRulesResult](Spec{
		Name: "rule/list", Role: sessions.Viewer, Route: OnMachine, Folders: OwnFolders,
		Doc: "Lists a machine's own rules, and those of the hubs that it has joined.",
	})
	RuleSuggest = define[InteractionParams, SuggestResult](Spec{
		Name: "rule/suggest", Role: sessions.Operator, Route: AtHome, Profile: DrivesSession, Passive: true,
		Doc: "Proposes narrow rules that would allow a pending approval.",
	})
	RulePreview = define[RulesParams, PreviewResult](Spec{
		Name: "rule/preview", Role: sessions.Viewer, Route: Here,
		Doc: "Shows what rules would have decided among the last 5,000 approvals, going by their text alone.",
	})
	RuleOffers = define[OffersParams, OffersResult](Spec{
		Name: "rule/offers", Role: sessions.Operator, Route: OnMachine, Folders: OwnFolders,
		Doc: "Returns the starter sets, and Claude Code's permissions as rules.",
	})
)

// RuleSet is all the rules of one hub, as of one change.
type RuleSet struct {
	// Rises with each change.
	Version int64           `json:"version"`
	Rules   []sessions.Rule `json:"rules"`
}

// For leaves out the rules that are for other machines.
func (s RuleSet) For(machineID string) RuleSet {
	s.Rules = slices.DeleteFunc(append([]sessions.Rule{}, s.Rules...), func(r sessions.Rule) bool { return r.Scope.MachineID != "" && r.Scope.MachineID != machineID })
	return s
}

// RuleParams describes a rule. Its fields are those of a `Rule`.
type RuleParams struct {
	Action  sessions.RuleAction `json:"action"`
	Command []string            `json:"command,omitempty"`
	Path    string              `json:"path,omitempty"`
	Tool    string              `json:"tool,omitempty"`
	Host    string              `json:"host,omitempty"`
	// Everywhere, if left out.
	Scope     sessions.RuleScope `json:"scope,omitzero"`
	ExpiresAt time.Time          `json:"expiresAt,omitzero"`
}

// RuleResult carries a rule that was added or removed.
type RuleResult struct {
	Rule sessions.Rule `json:"rule"`
	// The machines that will learn of the change only when they next connect.
	Behind []string `json:"behind"`
	// For one that was added, those of `rule/preview`.
	Warnings []string `json:"warnings,omitempty"`
}

// RulesParams describes several.
type RulesParams struct {
	Rules []RuleParams `json:"rules"`
}

// RulesResult carries rules that were added.
type RulesResult struct {
	Rules  []sessions.Rule `json:"rules"`
	Behind []string        `json:"behind"`
	// Those of `rule/preview`.
	Warnings []string `json:"warnings,omitempty"`
}

// RuleIDParams names a rule.
type RuleIDParams struct {
	RuleID string `json:"ruleId"`
}

// ListRulesResult carries the rules that have not expired, oldest first.
type ListRulesResult struct {
	Rules []ListedRule `json:"rules"`
	// That of the machine's own set.
	Version int64 `json:"version"`
}

// ListedRule is a rule that holds on a machine.
type ListedRule struct {
	sessions.Rule
	// The joined hub that it came from, where alone it can be removed. Absent for the machine's own.
	Hub string `json:"hub,omitempty"`
	// How many requests it has decided or put to a person, in the sessions that this machine has.
	Uses       int       `json:"uses"`
	LastUsedAt time.Time `json:"lastUsedAt,omitzero"`
}

// SuggestResult carries rules that are not saved yet, and so have no id or scope.
type SuggestResult struct {
	// Together they would allow the request, except that in `plan` mode no rule allows a command or a change.
	// Empty if no narrow rule can.
	Rules []sessions.Rule `json:"rules"`
}

// PreviewResult says what rules would do, together with this hub's present ones.
type PreviewResult struct {
	// One for each rule that is dangerously broad, and one for each whose tool may be mistyped.
	Warnings []string `json:"warnings"`
	// How many requests they would have decided, how many of those a person rejected, and how many are pending now.
	Count    int `json:"count"`
	Rejected int `json:"rejected"`
	Pending  int `json:"pending"`
	// Up to 30 of them: those that a person rejected, then the newest.
	Requests []AuditRecord `json:"requests"`
	// How many pending requests they cover but leave waiting, because the session is in `plan` mode. These are not in `count`.
	HeldByPlan int `json:"heldByPlan,omitempty"`
	// How many past requests in their scopes were put to a person, and how many of those they would have allowed.
	Prompts int `json:"prompts,omitempty"`
	Saved   int `json:"saved,omitempty"`
}

// OffersParams says whose Claude Code settings to read.
type OffersParams struct {
	Machine string `json:"machine,omitempty"`
	// The text of a settings.json, in place of the user's own on that machine.
	ClaudeSettings string `json:"claudeSettings,omitempty"`
}

// OffersResult carries rules to look at. None is saved.
type OffersResult struct {
	Starters []Starter       `json:"starters"`
	Claude   []sessions.Rule `json:"claude"`
	// What could not be taken from Claude Code's settings, each with the reason.
	Skipped []string `json:"skipped"`
}

// Starter is a set of rules to begin with. They have no id and no scope.
type Starter struct {
	Name  string          `json:"name"`
	Title string          `json:"title"`
	Rules []sessions.Rule `json:"rules"`
}
