package module

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"regexp"
	"slices"
	"strings"
)

// Directive is a comment that bears on lemmas. It is compiled with the code, as a function or as a call of a marker.
type Directive struct {
	Kind, Path     string
	Line, LastLine int
	// Name is a lemma's. Text is its function literal, and any other's expression.
	Name, Text string
	// Fault says why it is left out.
	Fault string
	// host is the function that it stands in or above. block is the body at whose start it is evaluated.
	host   *ast.FuncDecl
	block  *ast.BlockStmt
	marker string
	// compiled is a lemma as a function, with the directives within it.
	compiled string
}

// Mark starts each name that is added to a package.
const Mark = "reqproofMark"

// The markers. One of the first three opens a block of directives, and says whether it is to be run.
const (
	MarkLoop      = Mark + "Loop"
	MarkPremises  = Mark + "Premises"
	MarkRecursion = Mark + "Recursion"
	MarkHolds     = Mark + "Holds"
	MarkMeasure   = Mark + "Measure"
	MarkEnd       = Mark + "End"
	markLemma     = Mark + "Lemma_"
)

var markers = fmt.Sprintf(`
func %s() bool { return false }
func %s() bool { return false }
func %s() bool { return false }
func %s(bool)  {}
func %s(int64) {}
func %s()      {}
`, MarkLoop, MarkPremises, MarkRecursion, MarkHolds, MarkMeasure, MarkEnd)

var (
	directive  = regexp.MustCompile(`^//\s*reqproof:(lemma|invariant|requires|decreases)\b\s*(.*)$`)
	lemmaStart = regexp.MustCompile(`^(\w+)\s*(.*)$`)
)

type file struct {
	path       string
	text       string
	lines      *token.File
	syntax     *ast.File
	directives []*Directive
	// above is how many lines of the real file come before it.
	above int
}

func (f *file) findDirectives() {
	for _, group := range f.syntax.Comments {
		for at, comment := range group.List {
			found := directive.FindStringSubmatch(comment.Text)
			if found == nil {
				continue
			}
			line := f.line(comment.Pos())
			d := &Directive{Kind: found[1], Path: f.path, Line: line, LastLine: line, Text: found[2]}
			if d.Kind == "lemma" {
				d.readLemma(group.List[at+1:])
				d.compileLemma()
			} else {
				d.readExpression()
				f.attach(d, group)
			}
			f.directives = append(f.directives, d)
		}
	}
}

func (f *file) line(position token.Pos) int {
	return f.above + f.lines.PositionFor(position, false).Line
}

// readExpression also drops a comment that follows it.
func (d *Directive) readExpression() ast.Expr {
	expression, err := parser.ParseExpr(d.Text)
	if d.Fault = ""; err != nil {
		d.Fault = regexp.MustCompile(`^\d+:\d+: `).ReplaceAllString(err.Error(), "")
		return nil
	}
	d.Text = d.Text[:expression.End()-1]
	return expression
}

// readLemma takes lines until they make a function.
func (d *Directive) readLemma(following []*ast.Comment) {
	const form = "it must have the form `NAME func(PARAMETERS) bool { ... }`"
	start := lemmaStart.FindStringSubmatch(d.Text)
	if start == nil {
		d.Fault = form
		return
	}
	d.Name, d.Text = start[1], start[2]
	for {
		if _, isWhole := d.readExpression().(*ast.FuncLit); isWhole && strings.HasPrefix(d.Text, "func") {
			return
		} else if len(following) == 0 || directive.MatchString(following[0].Text) {
			break
		}
		d.Text += "\n" + strings.TrimPrefix(following[0].Text, "//")
		d.LastLine, following = d.LastLine+1, following[1:]
	}
	d.Fault = strings.TrimPrefix(d.Fault+"; "+form, "; ")
}

func (d *Directive) compileLemma() {
	const start = "package lemma;"
	set, text := token.NewFileSet(), start+"func "+markLemma+d.Name+strings.TrimPrefix(d.Text, "func")
	syntax, err := parser.ParseFile(set, "", text, parser.ParseComments)
	if d.Fault != "" {
		return
	} else if err != nil {
		d.Fault = err.Error()
		return
	}
	inner := &file{path: d.Path, text: text, lines: set.File(syntax.Pos()), syntax: syntax, above: d.Line - 1}
	inner.findDirectives()
	for _, each := range inner.directives {
		if each.marker != MarkLoop || each.Fault != "" {
			d.Fault = fmt.Sprintf("the %s on line %d is not one of a loop that can be read", each.Kind, each.Line)
		}
	}
	d.compiled = strings.TrimPrefix(string(inner.compiled()), start)
}

// usesItsVariables says whether comments name a variable that a loop's head declares.
func usesItsVariables(group *ast.CommentGroup, loop ast.Node) bool {
	var declared []ast.Expr
	if counting, is := loop.(*ast.ForStmt); is {
		if start, is := counting.Init.(*ast.AssignStmt); is && start.Tok == token.DEFINE {
			declared = start.Lhs
		}
	} else if ranging := loop.(*ast.RangeStmt); ranging.Tok == token.DEFINE {
		declared = []ast.Expr{ranging.Key, ranging.Value}
	}
	var words []string
	for _, comment := range group.List {
		if found := directive.FindStringSubmatch(comment.Text); found != nil {
			words = append(words, regexp.MustCompile(`\w+`).FindAllString(found[2], -1)...)
		}
	}
	return slices.ContainsFunc(declared, func(each ast.Expr) bool {
		name, is := each.(*ast.Ident)
		return is && slices.Contains(words, name.Name)
	})
}

// attach finds the loop or the function that a directive is for: the one right below it, or else the innermost around it.
func (f *file) attach(d *Directive, group *ast.CommentGroup) {
	isBelow := func(node ast.Node) bool {
		return node.Pos() > group.End() && f.line(node.Pos()) == f.line(group.End())+1
	}
	isAround := func(node ast.Node) bool { return node.Pos() < group.Pos() && group.End() < node.End() }
	var around, below *ast.BlockStmt
	for _, declaration := range f.syntax.Decls {
		if function, is := declaration.(*ast.FuncDecl); is && function.Body != nil && (isBelow(function) || isAround(function)) {
			d.host = function
		}
	}
	if d.host != nil {
		ast.Inspect(d.host, func(node ast.Node) bool {
			var body *ast.BlockStmt
			loop := node
			if labelled, is := node.(*ast.LabeledStmt); is {
				loop = labelled.Stmt
			}
			switch loop := loop.(type) {
			case *ast.ForStmt:
				body = loop.Body
			case *ast.RangeStmt:
				body = loop.Body
			}
			// One that opens a loop's body is that loop's, unless it names a variable of a loop that follows.
			if body != nil && isAround(node) {
				around = body
			} else if body != nil && isBelow(node) {
				if around == nil || len(around.List) == 0 || around.List[0].Pos() < group.Pos() || usesItsVariables(group, loop) {
					below = body
				}
			}
			return true
		})
	}
	if below != nil {
		around = below
	}
	switch {
	case d.Kind != "requires" && around != nil:
		d.block, d.marker = around, MarkLoop
	case d.Kind == "invariant" || d.host == nil:
		d.Fault = "it belongs to no " + map[bool]string{true: "loop", false: "function"}[d.Kind == "invariant"]
	case d.Kind == "requires":
		d.block, d.marker = d.host.Body, MarkPremises
	default:
		d.block, d.marker = d.host.Body, MarkRecursion
	}
}

// compiled gives the file with its directives as code. Each piece keeps its line.
func (f *file) compiled() []byte {
	at := func(line int) string { return fmt.Sprintf("/*line :%d:1*/", line) }
	calls, lemmas := map[*ast.BlockStmt]map[string]string{}, ""
	for _, d := range f.directives {
		if d.Fault != "" {
			continue
		} else if d.Kind == "lemma" {
			lemmas += "\n" + at(d.Line) + d.compiled
			continue
		} else if calls[d.block] == nil {
			calls[d.block] = map[string]string{}
		}
		call := MarkHolds + "(" + d.Text + ");"
		if d.Kind == "decreases" {
			call = MarkMeasure + "(int64(" + d.Text + "));"
		}
		calls[d.block][d.marker] += at(d.Line) + call
	}
	var blocks []*ast.BlockStmt
	for block := range calls {
		blocks = append(blocks, block)
	}
	slices.SortFunc(blocks, func(one, other *ast.BlockStmt) int { return int(other.Pos() - one.Pos()) })
	text := f.text
	for _, block := range blocks {
		added, start := "", f.lines.Offset(block.Lbrace)+1
		for _, marker := range []string{MarkPremises, MarkRecursion, MarkLoop} {
			if inner := calls[block][marker]; inner != "" {
				added += "if " + marker + "() {" + inner + MarkEnd + "()};" + at(f.line(block.Lbrace))
			}
		}
		text = text[:start] + added + text[start:]
	}
	return []byte(text + lemmas + "\n")
}
