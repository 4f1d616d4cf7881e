package template

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	gotemplate "text/template"
	"text/template/parse"

	"drover/models/spec"
)

// Limits on Render: go.
const (
	// MaxRenderSource bounds the text to be rendered, in bytes.
	MaxRenderSource = 1 << 20
	// MaxRenderDepth is how deeply actions and brackets may nest.
	MaxRenderDepth = 100
	// MaxRenderTerms is how many names and values one action may have.
	MaxRenderTerms = 1000
	// MaxRenderSteps is how many actions and turns of a loop one template may take on one node.
	MaxRenderSteps = 500_000
)

// rendered is the property that Render applies to.
const rendered = "Contents"

// Functions that are put into every page. No author can call them, because they are unknown while it is parsed.
const (
	stepFunc = "_step"
	textFunc = "_text"
)

// page is a parsed Go template.
type page struct {
	template *gotemplate.Template
	// roots holds the names that it reads, of parameters and built-ins; whole is set if it may read any.
	roots map[string]bool
	whole bool
	// secrets holds their names as written.
	secrets []string
}

var goFault = regexp.MustCompile(`(?s)^template: ` + rendered + `:(\d+)(?::\d+)?: (?:executing "` + rendered + `" at <(.*?)>: )?(.*)$`)

// parsePage checks source against what is declared, which is any name for which known returns nil.
func parsePage(source string, known func(name string) error) (*page, error) {
	if len(source) > MaxRenderSource {
		return nil, fmt.Errorf("a text to render has at most %d MiB", MaxRenderSource>>20)
	}
	t, err := gotemplate.New(rendered).Option("missingkey=error").Funcs((*renderer)(nil).functions()).Parse(source)
	if err != nil {
		return nil, explainParse(err, known)
	}
	if len(t.Templates()) > 1 {
		return nil, errors.New("define and block are not available")
	}
	w := &pageWalk{page: &page{template: t, roots: map[string]bool{}}, source: source, known: known}
	w.list(t.Root, true)
	return w.page, w.err
}

var undefinedFunction = regexp.MustCompile(`^function "(.*)" not defined$`)

func explainParse(err error, known func(name string) error) error {
	fault := goFault.FindStringSubmatch(err.Error())
	if fault == nil {
		return err
	}
	message := fault[3]
	if name := undefinedFunction.FindStringSubmatch(message); name != nil && known(name[1]) == nil {
		message = fmt.Sprintf("with Render: go, write the parameter as .%s", name[1])
	} else if name != nil {
		functions := slices.Sorted(maps.Keys((*renderer)(nil).functions()))
		message = fmt.Sprintf("there is no function %s: %s", name[1], spec.Suggest(name[1], functions))
	}
	return fmt.Errorf("on its line %s: %s", fault[1], message)
}

// pageWalk finds what a page reads, and makes each of its steps count against the limits.
type pageWalk struct {
	*page
	source       string
	known        func(name string) error
	depth, terms int
	err          error
}

func (w *pageWalk) refuse(at parse.Node, err error) {
	if w.err == nil && err != nil {
		w.err = fmt.Errorf("on its line %d: %w", 1+strings.Count(w.source[:at.Position()], "\n"), err)
	}
}

// enter reports whether to go on into n. The caller then lowers depth again.
func (w *pageWalk) enter(n parse.Node) bool {
	if w.depth++; w.depth > MaxRenderDepth {
		w.refuse(n, fmt.Errorf("actions and brackets nest at most %d deep", MaxRenderDepth))
	}
	return w.err == nil
}

func call(name string, at parse.Pos) *parse.CommandNode {
	return &parse.CommandNode{NodeType: parse.NodeCommand, Pos: at, Args: []parse.Node{parse.NewIdentifier(name).SetPos(at)}}
}

func step(at parse.Pos) parse.Node {
	pipe := &parse.PipeNode{NodeType: parse.NodePipe, Pos: at, Cmds: []*parse.CommandNode{call(stepFunc, at)}}
	return &parse.ActionNode{NodeType: parse.NodeAction, Pos: at, Pipe: pipe}
}

// list walks a body, in which the dot is still the template's own values if top is set.
func (w *pageWalk) list(body *parse.ListNode, top bool) {
	if body == nil {
		return
	}
	defer func() { w.depth-- }()
	if !w.enter(body) {
		return
	}
	counted := []parse.Node{step(body.Pos)}
	for _, node := range body.Nodes {
		w.terms = 0
		switch n := node.(type) {
		case *parse.ActionNode:
			if w.pipe(n.Pipe, top); len(n.Pipe.Decl) == 0 {
				n.Pipe.Cmds = append(n.Pipe.Cmds, call(textFunc, n.Pos))
			}
		case *parse.IfNode:
			w.branch(&n.BranchNode, top, top)
		case *parse.WithNode:
			w.branch(&n.BranchNode, top, false)
		case *parse.RangeNode:
			w.branch(&n.BranchNode, top, false)
		case *parse.TemplateNode:
			w.refuse(n, errors.New("template is not available"))
		}
		if node.Type() != parse.NodeText {
			counted = append(counted, step(node.Position()))
		}
		counted = append(counted, node)
	}
	body.Nodes = counted
}

func (w *pageWalk) branch(n *parse.BranchNode, top, topInside bool) {
	w.pipe(n.Pipe, top)
	w.list(n.List, topInside)
	w.list(n.ElseList, top)
}

func (w *pageWalk) pipe(pipe *parse.PipeNode, top bool) {
	defer func() { w.depth-- }()
	if !w.enter(pipe) {
		return
	}
	for i, cmd := range pipe.Cmds {
		if name, ok := cmd.Args[len(cmd.Args)-1].(*parse.StringNode); ok && i == 0 && len(cmd.Args) == 2 && isSecretFunc(cmd.Args[0]) {
			w.secret(cmd, name.Text)
			continue
		}
		for _, arg := range cmd.Args {
			w.term(arg, top)
		}
	}
}

func isSecretFunc(n parse.Node) bool {
	name, ok := n.(*parse.IdentifierNode)
	return ok && name.Ident == secretRoot
}

func (w *pageWalk) secret(at parse.Node, name string) {
	if !referencePattern().MatchString(secretRoot+"."+name) || strings.Contains(name, "[") {
		w.refuse(at, fmt.Errorf("%s is not the name of a secret", spec.Quote(name)))
	}
	w.secrets = append(w.secrets, name)
}

func (w *pageWalk) term(node parse.Node, top bool) {
	if w.terms++; w.terms > MaxRenderTerms {
		w.refuse(node, fmt.Errorf("an action has at most %d names and values", MaxRenderTerms))
	}
	switch n := node.(type) {
	case *parse.PipeNode:
		w.pipe(n, top)
	case *parse.ChainNode:
		if isSecretFunc(n.Node) && len(n.Field) == 1 {
			w.secret(n, n.Field[0])
		} else {
			w.term(n.Node, top)
		}
	case *parse.IdentifierNode:
		switch n.Ident {
		case secretRoot:
			// A name worked out on the node could not be known to the server, which must send the secret.
			w.refuse(n, errors.New(`name one secret, as in secret.db_password or secret "db-password"`))
		case nodeRoot, factsRoot, itemRoot:
			w.read(n, n.Ident)
		}
	case *parse.FieldNode:
		if top {
			w.read(n, n.Ident[0])
		}
	case *parse.VariableNode:
		if n.Ident[0] == "$" && len(n.Ident) > 1 {
			w.read(n, n.Ident[1])
		} else if n.Ident[0] == "$" {
			w.whole = true
		}
	case *parse.DotNode:
		w.whole = w.whole || top
	}
}

func (w *pageWalk) read(at parse.Node, name string) {
	err := w.known(name)
	if err != nil && name == secretRoot {
		err = errors.New("write secret.NAME, with no dot before it")
	}
	w.refuse(at, err)
	w.roots[name] = true
}

// renderer is one rendering of a page.
type renderer struct {
	*resolver
	values  map[string]any
	allowed map[string]any
	out     strings.Builder
}

// render fills in a Go template, or sets open if it reads something that is not known yet.
func (r *resolver) render(source spec.Value) (spec.Value, error) {
	if !isScalar(source) {
		return source, fmt.Errorf("must be text to be rendered, not %s", source.Kind())
	}
	key := pageKey{source.Text(), r.looping}
	p := r.pages[key]
	if p == nil {
		var err error
		if p, err = parsePage(key.source, r.knows); err != nil {
			return source, err
		}
		r.pages[key] = p
	}
	r.secretive = len(p.secrets) > 0
	if r.open = r.machine == nil && (r.secretive || p.whole || !r.hasAll(maps.Keys(p.roots))); r.open {
		return source, nil
	}

	one := &renderer{resolver: r, values: r.plainValues(), allowed: map[string]any{}}
	for _, name := range p.secrets {
		value, err := r.secret([]string{secretRoot, name})
		if err != nil {
			return source, err
		}
		one.allowed[name] = value.Text()
	}
	p.template.Funcs(one.functions()).Funcs(gotemplate.FuncMap{stepFunc: one.step, textFunc: one.text})
	if err := p.template.Execute(one, one.values); err != nil {
		return source, explainRender(err, r.secretive)
	}
	return spec.StringValue(one.out.String()), nil
}

// pageKey tells apart the same text with and without ForEach, where item is or is not a name.
type pageKey struct {
	source  string
	looping bool
}

var missingKey = regexp.MustCompile(`^map has no entry for key ("\w+")$`)

// explainRender keeps to the page's own text if a value may be a secret.
func explainRender(err error, secretive bool) error {
	if limit, ok := errors.AsType[limitError](err); ok {
		return limit
	}
	fault := goFault.FindStringSubmatch(err.Error())
	if fault == nil {
		return errors.New("it cannot be rendered")
	}
	at, message := strings.TrimPrefix(fault[2], textFunc), strings.TrimPrefix(fault[3], "error calling "+textFunc+": ")
	if key := missingKey.FindStringSubmatch(message); key != nil {
		message = "there is no key " + key[1]
	} else if secretive {
		message = "it fails, and the reason could show a secret"
	}
	if at != "" {
		message = at + ": " + message
	}
	return fmt.Errorf("on its line %s: %s", fault[1], message)
}

func (r *renderer) Write(p []byte) (int, error) {
	if err := r.spend(len(p)); err != nil {
		return 0, err
	}
	return r.out.Write(p)
}

func (r *renderer) step() (string, error) {
	r.steps++
	return "", r.limit()
}

// plainValues returns the dot of a page. What does not change between items is converted once.
func (r *resolver) plainValues() map[string]any {
	if r.plain == nil {
		r.plain = map[string]any{}
		for _, values := range []spec.Values{r.bound, r.machine} {
			for name, value := range values {
				r.plain[name] = toPlain(value)
			}
		}
	}
	if delete(r.plain, itemRoot); !r.item.IsZero() {
		r.plain[itemRoot] = toPlain(r.item)
	}
	return r.plain
}

// toPlain leaves out what is null, which counts as missing. A number that Go
// would print otherwise, such as version 1.10, becomes text.
func toPlain(v spec.Value) any {
	switch v.Kind() {
	case spec.Boolean:
		return v.Text() == "true"
	case spec.Number:
		if whole, err := strconv.Atoi(v.Text()); err == nil && strconv.Itoa(whole) == v.Text() {
			return whole
		}
		if number, err := strconv.ParseFloat(v.Text(), 64); err == nil && fmt.Sprint(number) == v.Text() {
			return number
		}
	case spec.List:
		items := make([]any, 0, len(v.Items()))
		for _, item := range v.Items() {
			if !item.IsZero() {
				items = append(items, toPlain(item))
			}
		}
		return items
	case spec.Object:
		fields := make(map[string]any, len(v.Fields()))
		for name, field := range v.Fields() {
			if !field.IsZero() {
				fields[name] = toPlain(field)
			}
		}
		return fields
	}
	return v.Text()
}
