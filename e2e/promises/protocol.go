package promises

import (
	"cmp"
	"encoding"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"drover/models/protocol"
	"drover/models/spec"
)

// bodies are all that goes between a server and an agent or a machine in discovery.
var bodies = map[string]any{
	"enrolment": protocol.Enrolment{}, "enrolled": protocol.Enrolled{}, "message": protocol.Message{},
	// The contents of a manifest's sections.
	"node": protocol.Node{}, "configuration": protocol.Configuration{}, "template": spec.Template{},
	"secret": protocol.Secret{}, "supervision": protocol.Supervision{},
	// Discovery.
	"registration": protocol.Registration{}, "command": protocol.Command{}, "begin": protocol.Begin{},
	"seed": protocol.Seed{}, "progress": protocol.Progress{}, "end": protocol.End{},
}

// agreed matches the constants that both sides must have alike, beside the values of fields.
var agreed = regexp.MustCompile(`^(Version|AgentALPN|(Path|Call|Close|Problem|Arg)[A-Z].*)$`)

// wire lists the JSON of Go types. It goes by keys and values, so that Go's own names are free to change.
type wire struct {
	List
	// words has the constants of each named type, such as protocol.Status.
	words map[string][]string
}

func ofProtocol(root string) (List, error) {
	w := wire{List{}, map[string][]string{}}
	for _, name := range []string{"protocol", "spec"} {
		paths, _ := filepath.Glob(filepath.Join(root, "models", name, "*.go")) // the pattern is well formed
		for _, path := range paths {
			if strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
			if err != nil {
				return nil, err
			}
			w.addConstants(file)
		}
	}
	for name, body := range bodies {
		w.add(name, reflect.TypeOf(body), false)
	}
	return w.List, nil
}

// addConstants reads the source, since reflection does not see constants.
func (w wire) addConstants(file *ast.File) {
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok || group.Tok != token.CONST {
			continue
		}
		for _, line := range group.Specs {
			constant := line.(*ast.ValueSpec)
			for i, value := range constant.Values {
				literal, ok := value.(*ast.BasicLit)
				if !ok {
					continue
				}
				if kind, typed := constant.Type.(*ast.Ident); typed {
					name := file.Name.Name + "." + kind.Name
					w.words[name] = append(w.words[name], literal.Value)
				} else if name := constant.Names[i].Name; file.Name.Name == "protocol" && agreed.MatchString(name) {
					w.List[name] = Promise{Form: literal.Value}
				}
			}
		}
	}
}

func (w wire) add(name string, t reflect.Type, required bool) {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	form := t.Kind().String()
	switch {
	case t.Implements(reflect.TypeFor[encoding.TextMarshaler]()):
		form = "a " + t.Name() + " as text"
	case t.Kind() == reflect.Struct:
		if form = "an object"; t.Implements(reflect.TypeFor[json.Marshaler]()) {
			form = "a " + t.Name()
		}
		w.addFields(name, t)
	case t == reflect.TypeFor[[]byte]():
		form = "base64"
	case t.Kind() == reflect.Slice || t.Kind() == reflect.Map:
		w.add(name+" *", t.Elem(), false)
	}
	w.List[name] = Promise{form, required}
	for _, word := range w.words[t.String()] {
		w.List[name+" "+strings.ReplaceAll(word, " ", "_")] = Promise{Form: "a value"}
	}
}

// addFields takes a field that is sent even when it is empty as required. Older peers do not send
// a new one, and an older agent fails a configuration that has one, so a new field must be omitted when empty.
func (w wire) addFields(name string, t reflect.Type) {
	for field := range t.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		switch {
		case field.Anonymous && key == "":
			w.addFields(name, field.Type)
		case field.IsExported() && key != "-":
			w.add(name+" "+cmp.Or(key, field.Name), field.Type, !strings.Contains(options, "omit"))
		}
	}
}
