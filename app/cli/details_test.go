package cli

import (
	"strings"
	"testing"
)

func TestEachFileOfDetailsEndsTheHelpOfItsCommand(t *testing.T) {
	files, err := details.ReadDir("details")
	if err != nil || len(files) == 0 {
		t.Fatalf("there are no details: %v", err)
	}
	for _, file := range files {
		text, _ := details.ReadFile("details/" + file.Name())
		words := strings.Replace(strings.TrimSuffix(file.Name(), ".txt"), "-", " ", 1)
		cmd, _, err := Root().Find(strings.Fields(words))
		if err != nil || !strings.HasSuffix(cmd.Long, strings.TrimSpace(string(text))) {
			t.Errorf("%s is in no command's help: %v", file.Name(), err)
		}
	}
}
