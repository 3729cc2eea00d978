package tools

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"switchboard/backend/skills"
	"switchboard/sessions"
)

// SkillTool is the name of the tool that loads a skill.
const SkillTool = "read_skill"

type skillArguments struct {
	Name string `json:"name"`
	File string `json:"file,omitempty" jsonschema:"One of the skill's other files, by its path in the skill's folder"`
}

func skillTool() Tool {
	return define(SkillTool, false, "Load the instructions of one of the listed skills, or one of its files.",
		func(_ context.Context, box *Box, a skillArguments) (Step, error) {
			i := slices.IndexFunc(box.Skills, func(s skills.Skill) bool { return strings.EqualFold(s.Name, a.Name) })
			if i < 0 {
				return Step{}, fmt.Errorf("there is no skill %.64q: use one of those listed", a.Name)
			}
			return Step{
				Shown: sessions.Tool{Kind: sessions.ToolRead, Title: strings.TrimSpace("Read the skill " + box.Skills[i].Name + " " + a.File)},
				Run:   func(context.Context, Running) (string, error) { return skills.Read(box.Skills[i], a.File) },
			}, nil
		})
}
