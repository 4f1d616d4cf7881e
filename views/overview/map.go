package overview

import (
	"cmp"
	"slices"

	"drover/models"
	"drover/models/protocol"
	ui "drover/views/components"
)

// MaxCells is the largest fleet that is drawn with a cell for each node.
const MaxCells = 2000

const (
	// maxNamed is the largest fleet whose cells have room for names.
	maxNamed = 40
	// maxGroups and maxGroupCells bound the map of a large fleet.
	maxGroups     = 8
	maxGroupCells = 240
)

// group is the nodes that share a tag, or the rest if tag is empty.
type group struct {
	tag   string
	cells []models.Cell
	// hidden counts those left out for room. They are the healthiest.
	hidden int
}

// groupCells puts each node under its most common tag. A tag that every node has tells none apart.
func groupCells(cells []models.Cell) []group {
	uses := map[string]int{}
	for _, cell := range cells {
		for _, tag := range cell.Tags {
			uses[tag]++
		}
	}
	var tags []string
	for tag, n := range uses {
		if n > 1 && n < len(cells) {
			tags = append(tags, tag)
		}
	}
	slices.SortFunc(tags, func(a, b string) int { return cmp.Or(uses[b]-uses[a], cmp.Compare(a, b)) })

	var groups []group
	rest := cells
	for _, tag := range tags {
		if len(groups) == maxGroups-1 || len(rest) == 0 {
			break
		}
		var with, without []models.Cell
		for _, cell := range rest {
			if slices.Contains(cell.Tags, tag) {
				with = append(with, cell)
			} else {
				without = append(without, cell)
			}
		}
		// A tag that cuts across an earlier one would make a group that lacks some of its nodes.
		if len(with) == uses[tag] {
			groups, rest = append(groups, newGroup(tag, with)), without
		}
	}
	if len(rest) > 0 {
		groups = append(groups, newGroup("", rest))
	}
	return groups
}

func newGroup(tag string, cells []models.Cell) group {
	if len(cells) <= maxGroupCells {
		return group{tag: tag, cells: cells}
	}
	worstFirst := slices.Clone(cells)
	slices.SortStableFunc(worstFirst, func(a, b models.Cell) int { return trouble(b) - trouble(a) })
	return group{tag: tag, cells: worstFirst[:maxGroupCells], hidden: len(cells) - maxGroupCells}
}

func trouble(cell models.Cell) int {
	switch {
	case cell.Compliance == protocol.Failed:
		return 4
	case cell.Compliance == protocol.NotCompliant:
		return 3
	case !cell.Online:
		return 2
	case cell.Compliance == protocol.Unknown:
		return 1
	default:
		return 0
	}
}

func describe(cell models.Cell) string {
	text := cell.Name + ": " + ui.Compliance(cell.Compliance).Word
	if !cell.Online {
		text += ", offline"
	}
	return text
}
