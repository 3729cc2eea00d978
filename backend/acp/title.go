package acp

// GivesTitles implements agent.Titler.
func (p *program) GivesTitles() bool { return p.current().Preset.GivesTitles }

func (c *conversation) titled(u struct{ Title string }) {
	if u.Title != "" && c.options.Titled != nil {
		c.options.Titled(u.Title)
	}
}
