package logs

import (
	"github.com/google/uuid"

	"drover/models"
	ui "drover/views/components"
)

// Kind says which lines a viewer shows.
type Kind string

// The kinds. All but the first two are of one object.
const (
	Everything Kind = "all"
	AllModels  Kind = "active-models"
	OfNode     Kind = "node"
	OfMachine  Kind = "machine"
	OfCluster  Kind = "cluster"
	OfSubject  Kind = "subject"
	OfModel    Kind = "active-model"
	OfInstall  Kind = "install"
	OfRun      Kind = "run"
	OfPlugin   Kind = "plugin"
)

// ownsPage reports whether the viewer is all that its page shows.
func (k Kind) ownsPage() bool { return k == Everything || k == AllModels || k == OfPlugin }

func (k Kind) printed() bool { return k == OfInstall || k == OfRun || k == OfPlugin }

// id is that of the viewer's list. A page has at most one viewer of output, and one other.
func (k Kind) id() string {
	if k.printed() {
		return "output"
	}
	return "log"
}

// prefix starts the names of the viewer's values in its page's address.
func (k Kind) prefix() string {
	if k.ownsPage() {
		return ""
	}
	return k.id() + "."
}

// Log is what a Viewer shows.
type Log struct {
	Kind Kind
	Of   uuid.UUID
	// Title heads it, and Empty stands in while it has no lines.
	Title, Empty string
	// Kept says how far back it goes, if that is not as far as the server's history.
	Kept string
	// Sources says what the source filter takes.
	Sources string
	// Choices are filters of its own, and Narrowed those that only a link can set.
	Choices  []Choice
	Narrowed []string
}

// Choice is a filter with fixed options. Its label is the choice of no filter.
type Choice struct {
	Name, Label string
	Options     []ui.Option
}

// path is where the viewer reads.
func (l Log) path() string {
	if l.Of == uuid.Nil {
		return "/logs/" + string(l.Kind)
	}
	return "/logs/" + string(l.Kind) + "." + l.Of.String()
}

// Style is how a log's lines are drawn.
type Style struct {
	Kind  Kind
	Marks Marks
}

func (s Style) namesNode() bool { return s.Kind == "" || s.Kind == Everything || s.Kind == OfCluster }

func (s Style) linksSubject() bool { return s.Kind == "" || s.Kind == Everything || s.Kind == OfNode }

// inlineDetail is the size in bytes up to which a diff comes with its line. A viewer fetches a larger one when it is unfolded.
const inlineDetail = 2 << 10

func (s Style) defers(e models.Event) bool { return s.Kind != "" && len(e.Diff) > inlineDetail }

var periodOptions = []ui.Option{
	{Value: "15m", Label: "Last 15 minutes"}, {Value: "1h", Label: "Last hour"}, {Value: "24h", Label: "Last day"}, {Value: "7d", Label: "Last week"},
	{Value: "between", Label: "Between…"},
}
