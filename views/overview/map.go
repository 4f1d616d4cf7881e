package overview

import (
	"cmp"
	"slices"

	"drover/models"
	ui "drover/views/components"
)

// MaxCells is the largest fleet that is drawn with a cell for each node.
const MaxCells = 300

const (
	// maxNamed is the largest fleet whose cells have room for names.
	maxNamed = 40
	// maxGroups bounds the height of a larger fleet's map.
	maxGroups = 6
)

// group is the nodes that share a tag, or the rest if tag is empty.
type group struct {
	tag   string
	cells []models.Cell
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
			groups, rest = append(groups, group{tag, with}), without
		}
	}
	if len(rest) > 0 {
		groups = append(groups, group{"", rest})
	}
	return groups
}

func describe(cell models.Cell) string {
	text := cell.Name + ": " + ui.Compliance(cell.Compliance).Word
	if !cell.Enrolled {
		text += ", no agent"
	} else if !cell.Online {
		text += ", offline"
	}
	return text
}
