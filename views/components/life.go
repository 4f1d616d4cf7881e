package components

import (
	"strings"

	"drover/models"
)

// Capital writes one of our own words, such as a status, with only its first letter in capitals.
func Capital[S ~string](word S) string {
	first := min(len(word), 1)
	return strings.ToUpper(string(word[:first])) + strings.ToLower(string(word[first:]))
}

// Life returns the look of a node's or a cluster's status.
func Life[S models.NodeStatus | models.ClusterStatus](status S) Look {
	switch models.ClusterStatus(status) {
	case models.ClusterActive:
		return Look{Good, "circle-check", "Active"}
	case models.ClusterError:
		return Look{Bad, "circle-x", "Error"}
	case models.ClusterWarning:
		return Look{Warn, "triangle-alert", "Warning"}
	}
	return Look{Note, "loader-circle", Capital(status)}
}

// StatusOptions returns statuses as choices for a filter.
func StatusOptions(statuses []string) (options []Option) {
	for _, status := range statuses {
		options = append(options, Option{Value: status, Label: Capital(status)})
	}
	return options
}

// Named returns a choice for each item, after a first one that stands for none, if that has a label.
func Named[T any](none string, items []T, name func(T) string) (options []Option) {
	if none != "" {
		options = append(options, Option{Label: none})
	}
	for _, item := range items {
		options = append(options, Option{Value: name(item), Label: name(item)})
	}
	return options
}

// ClusterOptions is Named for clusters.
func ClusterOptions(none string, all []models.Cluster) []Option {
	return Named(none, all, func(c models.Cluster) string { return c.Name })
}

// ProfileOptions is Named for profiles.
func ProfileOptions(none string, all []models.Profile) []Option {
	return Named(none, all, func(p models.Profile) string { return p.Name })
}

// RecoveryOptions returns ways of recovery as choices that say what each costs.
func RecoveryOptions(ways []string, metal bool) (options []Option) {
	hints := map[string]string{
		"reboot":   "Restarts the machine. Its data is kept.",
		"rebuild":  "Wipes the machine and starts it afresh. Its data is destroyed.",
		"recreate": "Deletes the machine and makes another. Its data is destroyed.",
	}
	if metal {
		hints["reboot"] = "Power-cycles the machine through its BMC, without warning. Its disks are kept."
		hints["rebuild"] = "Power-cycles the machine, and installs it again over the disks that Drover installed. Their data is destroyed; its other disks are left."
	}
	for _, way := range ways {
		options = append(options, Option{Value: way, Label: Capital(way), Hint: hints[way], Destroys: way != "reboot"})
	}
	return options
}
