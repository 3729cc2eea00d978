package main

import (
	"bytes"
	_ "embed"
	"fmt"
	"log"
	"reflect"
	"strings"

	"switchboard/app/daemon"
)

//go:embed settings.md
var settingsIntroduction string

// settingReference writes a row for each key of config.yaml, from the comment on its field.
func (p *reference) settingReference() []byte {
	out := bytes.NewBufferString(settingsIntroduction)
	p.writeSettings(out, reflect.TypeFor[daemon.Config](), "", map[reflect.Type]string{})
	return out.Bytes()
}

// writeSettings is given the key under which each type has been written, so that none is written twice.
func (p *reference) writeSettings(out *bytes.Buffer, t reflect.Type, prefix string, written map[reflect.Type]string) {
	for field := range t.Fields() {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if !field.IsExported() {
			continue
		}
		if name == "" {
			p.writeSettings(out, field.Type, prefix, written)
			continue
		}
		key, inner := prefix+name, field.Type
		meaning := p.source(t.PkgPath()).docs[t.Name()+"."+field.Name]
		if meaning == "" {
			log.Fatalf("the setting %s has no comment: write one on %s.%s", key, t, field.Name)
		}
		if inner.Kind() == reflect.Map && inner.Elem().Kind() == reflect.Struct {
			key, inner = key+".NAME", inner.Elem()
		}
		kind := kindOfSetting(inner)
		earlier, isWritten := written[inner]
		if isWritten {
			kind = "keys, as in `" + earlier + "`"
		}
		fmt.Fprintf(out, "| `%s` | %s | %s |\n", key, kind, strings.ReplaceAll(meaning, "|", `\|`))
		if inner.Kind() == reflect.Struct && !isWritten {
			written[inner] = key
			p.writeSettings(out, inner, key+".", written)
		}
	}
}

func kindOfSetting(t reflect.Type) string {
	switch t.Kind() {
	case reflect.Pointer:
		return kindOfSetting(t.Elem())
	case reflect.Struct:
		return "keys"
	case reflect.Map:
		return "names with values"
	case reflect.Slice:
		return "list"
	case reflect.Bool:
		return "`true` or `false`"
	case reflect.String:
		return "text"
	}
	return "number"
}
