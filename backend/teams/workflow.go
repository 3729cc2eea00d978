package teams

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"switchboard/internal/names"
	"switchboard/internal/yamlfile"
	"switchboard/sessions"
)

// The outcomes and targets that have a meaning of their own.
const (
	pass, fail = "pass", "fail"
	failure    = "error"
	end        = "end"
)

const (
	stepLimit   = 50
	budgetLimit = 20
)

var (
	placeholder = regexp.MustCompile(`\{\{\s*([^{}]*?)\s*\}\}`)
	stepField   = regexp.MustCompile(`^steps\.(.+)\.(output|outcome)$`)
)

func usualOutcomes(kind sessions.StepKind) []string {
	switch kind {
	case sessions.AgentStep:
		return []string{"done"}
	case sessions.ApprovalStep:
		return []string{"approve", "reject"}
	}
	return []string{pass, fail}
}

type writtenStep struct {
	Name, Kind, Worker, Prompt string
	Outcomes                   []string
	On                         map[string]writtenJump
	Parallel                   []writtenStep
}

// writtenJump may be just its target.
type writtenJump sessions.Jump

func (j *writtenJump) UnmarshalYAML(decode func(any) error) error {
	if decode(&j.Goto) == nil {
		return nil
	}
	return decode((*sessions.Jump)(j))
}

// workflow is a file that has been checked whole.
type workflow struct {
	name, description string
	steps             []sessions.Step
	workers           roster
}

func (r roster) readWorkflow(workspace, name string) (w workflow, _ error) {
	name = strings.TrimSpace(name)
	if !names.Valid(name) {
		return w, invalid("workflows", "%.70q cannot be a workflow's name: use letters, digits, dots, dashes and underscores", name)
	}
	file, data, err := readFile(workspace, "workflows", name, ".yaml", ".yml")
	if err != nil || file == "" {
		return w, cmp.Or(err, invalid("workflows/"+name+".yaml", "there is no such file"))
	}
	var written struct {
		Name, Description string
		Steps             []writtenStep
	}
	if err := yamlfile.Decode(data, &written); err != nil {
		return w, invalid(file, "%v", err)
	}
	w = workflow{name: strings.TrimSuffix(path.Base(file), path.Ext(file)), description: written.Description}
	for i, s := range written.Steps {
		step, err := w.readStep(r, s, false)
		if err != nil {
			return w, invalid(file, "step %d (%.64s): %v", i+1, s.Name, err)
		}
		w.steps = append(w.steps, step)
	}
	if n := len(flatten(w.steps)); n == 0 || n > stepLimit {
		return w, invalid(file, "it needs between 1 and %d steps", stepLimit)
	}
	for i, step := range w.steps {
		if err := w.checkLinks(i); err != nil {
			return w, invalid(file, "step %d (%s): %v", i+1, step.Name, err)
		}
	}
	return w, nil
}

// flatten returns steps together with those in their groups.
func flatten(steps []sessions.Step) (all []sessions.Step) {
	for _, step := range steps {
		all = append(append(all, step), step.Parallel...)
	}
	return all
}

func indexOf(steps []sessions.Step, name string) int {
	return slices.IndexFunc(steps, func(s sessions.Step) bool { return strings.EqualFold(s.Name, name) })
}

func (w *workflow) readStep(r roster, s writtenStep, inGroup bool) (step sessions.Step, _ error) {
	step = sessions.Step{
		Name: strings.TrimSpace(s.Name), Kind: sessions.StepKind(strings.ToLower(s.Kind)), Prompt: s.Prompt,
		On: map[string]sessions.Jump{},
	}
	worker, known := r.find(cmp.Or(s.Worker, s.Name))
	if s.Parallel != nil {
		step.Kind = cmp.Or(step.Kind, sessions.GroupStep)
	}
	step.Kind = cmp.Or(step.Kind, worker.Kind, sessions.AgentStep)
	switch {
	case !names.Valid(step.Name) || strings.EqualFold(step.Name, end) || strings.EqualFold(step.Name, fail):
		return step, errors.New("it needs a name of letters, digits, dots, dashes and underscores, other than end and fail")
	case (step.Kind == sessions.GroupStep) != (len(s.Parallel) > 0), inGroup && (s.Parallel != nil || s.On != nil):
		return step, errors.New("a group has steps under parallel and no kind, and those have no groups and no `on` of their own")
	case step.Kind != sessions.AgentStep && s.Outcomes != nil:
		return step, errors.New("only an agent step declares outcomes")
	case step.Kind != sessions.AgentStep && step.Kind != sessions.ApprovalStep && s.Prompt != "":
		return step, errors.New("only an agent step or an approval has a prompt")
	case step.Kind == sessions.GroupStep || step.Kind == sessions.ApprovalStep:
	case step.Kind != sessions.AgentStep && step.Kind != sessions.GateStep:
		return step, fmt.Errorf("there is no kind %.40q: use agent, gate or approval", s.Kind)
	case !known || worker.Kind != step.Kind:
		kind := cmp.Or(strings.ToLower(s.Kind), "agent or gate")
		return step, fmt.Errorf("the roster has no %s named %.64q: name one as its worker", kind, cmp.Or(s.Worker, s.Name))
	default:
		step.Worker = worker.Name
		if _, chosen := w.workers.find(worker.Name); !chosen {
			w.workers = append(w.workers, worker)
		}
	}
	for _, outcome := range s.Outcomes {
		outcome = strings.ToLower(outcome)
		if !names.Valid(outcome) || outcome == failure || slices.Contains(step.Outcomes, outcome) {
			return step, fmt.Errorf("%.40q cannot be an outcome: use one word, once, other than error", outcome)
		}
		step.Outcomes = append(step.Outcomes, outcome)
	}
	if step.Outcomes == nil {
		step.Outcomes = usualOutcomes(step.Kind)
	}
	for outcome, jump := range s.On {
		step.On[strings.ToLower(outcome)] = sessions.Jump{Goto: strings.ToLower(strings.TrimSpace(jump.Goto)), Budget: jump.Budget}
	}
	for _, inner := range s.Parallel {
		member, err := w.readStep(r, inner, true)
		isBusy := slices.ContainsFunc(step.Parallel, func(other sessions.Step) bool { return other.Worker == member.Worker })
		if err == nil && member.Kind == sessions.AgentStep && isBusy {
			err = errors.New("one agent cannot do two steps at once")
		}
		if err != nil {
			return step, fmt.Errorf("%.64s: %w", inner.Name, err)
		}
		step.Parallel = append(step.Parallel, member)
	}
	return step, nil
}

// checkLinks checks what a step says of others, and spells its targets as they are named.
func (w *workflow) checkLinks(i int) error {
	step, all := w.steps[i], flatten(w.steps)
	for _, own := range flatten(w.steps[i : i+1]) {
		if first := indexOf(all, own.Name); indexOf(all[first+1:], own.Name) >= 0 {
			return fmt.Errorf("two steps are named %s", own.Name)
		}
		for _, found := range placeholder.FindAllStringSubmatch(own.Prompt, -1) {
			field := stepField.FindStringSubmatch(found[1])
			if !slices.Contains([]string{"task", "inputs", "outputs"}, found[1]) && (field == nil || indexOf(all, field[1]) < 0) {
				return fmt.Errorf("%.80s stands for nothing: use task, inputs, outputs, "+
					"or steps.NAME.output or .outcome for one of the steps", found[0])
			}
		}
	}
	for _, outcome := range slices.Sorted(maps.Keys(step.On)) {
		jump := step.On[outcome]
		target := indexOf(w.steps, jump.Goto)
		switch {
		case !slices.Contains(step.Outcomes, outcome) && (outcome != failure || step.Kind != sessions.AgentStep):
			return fmt.Errorf("it has no outcome %.40q, only %s", outcome, strings.Join(step.Outcomes, ", "))
		case target < 0 && jump.Goto != end && jump.Goto != fail:
			return fmt.Errorf("%s leads to %.64q, which is neither end, fail nor a step outside a group", outcome, jump.Goto)
		case target >= 0 && target <= i && jump.Budget == 0:
			return fmt.Errorf("%s leads back, so it needs a budget, as {goto: %s, budget: 3}", outcome, jump.Goto)
		case jump.Budget < 0 || jump.Budget > budgetLimit:
			return fmt.Errorf("a budget is between 1 and %d", budgetLimit)
		case target >= 0:
			step.On[outcome] = sessions.Jump{Goto: w.steps[target].Name, Budget: jump.Budget}
		}
	}
	for _, outcome := range step.Outcomes[1:] {
		if _, mapped := step.On[outcome]; !mapped && step.Kind == sessions.AgentStep {
			return fmt.Errorf("`on` does not say where its outcome %s leads", outcome)
		}
	}
	return nil
}
