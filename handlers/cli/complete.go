package cli

import (
	"context"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/models"
	"drover/models/spec"
	"drover/services/query"
)

// Completion is read from each command's usage and help, so a new command has it and the two cannot disagree.

// completionPatience keeps a shell from hanging on a server that is away.
const completionPatience = 3 * time.Second

// collection is a list in the API, and the field by which its items are typed.
type collection struct{ path, key string }

// collectionOf returns the list whose items an argument or a flag takes, by its name in lower case.
func collectionOf(word string) (c collection, ok bool) {
	switch word {
	case "node", "machine", "cluster", "profile", "profile-type", "connection", "tag", "model", "template", "configuration",
		"supervisor", "plugin", "image", "secret", "token", "domain", "receiver", "user":
		return collection{"/" + word + "s", "name"}, true
	case "action", "report", "operation":
		return collection{"/" + word + "s", "id"}, true
	case "member":
		return collectionOf("node")
	case "policy":
		return collection{"/policies", "name"}, true
	case "active-model":
		return collection{"/active-models", "node_name"}, true
	case "instance":
		return collection{"/plugin-instances", "id"}, true
	case "conflict":
		return collection{"/identity-conflicts", "id"}, true
	case "delivery":
		return collection{"/deliveries", "id"}, true
	}
	return c, false
}

// addCompletion completes the arguments and flags of a command and of all below it.
func addCompletion(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		addCompletion(sub)
	}
	if cmd.ValidArgsFunction == nil && !cmd.HasSubCommands() {
		cmd.ValidArgsFunction = completeArgument
	}
	cmd.Flags().VisitAll(func(f *pflag.Flag) {
		if f.NoOptDefVal == "" {
			// It fails only for a flag that has a completion of its own.
			_ = cmd.RegisterFlagCompletionFunc(f.Name, func(cmd *cobra.Command, _ []string, typed string) ([]string, cobra.ShellCompDirective) {
				return completeFlag(cmd, f, typed)
			})
		}
	})
}

// placeholder returns the word of a usage line that stands for the argument at an index.
func placeholder(use string, index int) string {
	words := strings.Fields(strings.NewReplacer("[-f] ", "", "[", "", "]", "", "(", "", ")", "").Replace(use))[1:]
	if end := slices.IndexFunc(words, func(w string) bool { return w == "|" || strings.HasPrefix(w, "-") }); end >= 0 {
		words = words[:end]
	}
	if last := len(words) - 1; index > last && last >= 0 && strings.HasSuffix(words[last], "...") {
		index = last
	} else if index > last {
		return ""
	}
	return strings.TrimSuffix(words[index], "...")
}

func completeArgument(cmd *cobra.Command, args []string, typed string) ([]string, cobra.ShellCompDirective) {
	word := placeholder(cmd.Use, len(args))
	switch {
	case strings.Contains(word, "FILE"):
		return nil, cobra.ShellCompDirectiveDefault
	case word == strings.ToLower(word) && word != "":
		return withPrefix(strings.Split(word, "|"), typed), cobra.ShellCompDirectiveNoFileComp
	case word == "NAME" && slices.Contains([]string{"save", "set"}, cmd.Name()):
		word = cmd.Parent().Name()
	case word == "ROLE":
		return withPrefix(spec.RoleViewer.Choices(), typed), cobra.ShellCompDirectiveNoFileComp
	case word == "TYPE":
		word = "profile-type"
	case word == "OPERATION" && cmd.Name() == "operate", word == "MACHINE" && cmd.Name() == "adopt":
		// These are a driver's, and not Drover's own.
		word = ""
	}
	names := slices.DeleteFunc(objectNames(cmd, strings.ToLower(word), typed), func(name string) bool { return slices.Contains(args, name) })
	return names, cobra.ShellCompDirectiveNoFileComp
}

// listedChoices returns the words of a help that ends by listing them, as in "the `kind`: disk, kernel or initrd".
func listedChoices(help string) []string {
	list := regexp.MustCompile(`(?:^|: |one or more of )([\w.-]+(?:(?:, | or )[\w.-]+)+)(?: \(.*\)|;.*)?$`).FindStringSubmatch(help)
	if list == nil {
		return nil
	}
	return strings.Split(strings.ReplaceAll(list[1], " or ", ", "), ", ")
}

func completeFlag(cmd *cobra.Command, f *pflag.Flag, typed string) ([]string, cobra.ShellCompDirective) {
	// Of a list with commas, the last entry is completed.
	cut := strings.LastIndex(typed, ",") + 1
	before, last := typed[:cut], typed[cut:]
	takes, help := pflag.UnquoteUsage(f)
	found := withPrefix(listedChoices(help), last)
	switch {
	case takes == "folder":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case takes == "file" || takes == "path":
		return nil, cobra.ShellCompDirectiveDefault
	case listedChoices(help) != nil, f.Name == "token", f.Name == "user":
	case f.Name == "type":
		found = objectNames(cmd, "profile-type", last)
	case takes == "image":
		found = objectNames(cmd, takes, last)
	case strings.HasSuffix(f.Name, "-tag"):
		found = objectNames(cmd, "tag", last)
	default:
		found = objectNames(cmd, f.Name, last)
	}
	for i := range found {
		found[i] = before + found[i]
	}
	return found, cobra.ShellCompDirectiveNoFileComp
}

func withPrefix(words []string, typed string) []string {
	return slices.DeleteFunc(words, func(word string) bool { return !strings.HasPrefix(strings.ToLower(word), strings.ToLower(typed)) })
}

// objectNames asks the server that the command line names. Without an answer it offers nothing, and says nothing.
func objectNames(cmd *cobra.Command, word, typed string) []string {
	c, known := collectionOf(word)
	if !known || cmd.Flags().Lookup("url") == nil || settleFlags(cmd, nil) != nil {
		return nil
	}
	flag := func(name string) string {
		value, _ := cmd.Flags().GetString(name) // a command that calls the API has them all
		return value
	}
	to := connection{url: flag("url"), token: flag("token"), data: flag("data"), domain: flag("domain")}
	ctx, cancel := context.WithTimeout(cmd.Context(), completionPatience)
	defer cancel()
	server, err := to.open(ctx)
	if err != nil {
		return nil
	}
	r := get(c.path)
	if c.key != "id" && word != "profile-type" {
		r.query = url.Values{"limit": {strconv.Itoa(query.MaxLimit)}}
	}
	page, _ := fetch[models.Page[spec.Values]](server, r)
	if page.value.Next != "" && typed != "" {
		if found, err := fetch[models.Page[spec.Values]](server, r.with("q", typed)); err == nil {
			page.value.Items = append(page.value.Items, found.value.Items...)
		}
	}
	names := map[string]bool{}
	for _, item := range page.value.Items {
		// A node chooses its own name, which must not reach a shell as code or as a flag.
		name := item[c.key].Text()
		if strings.HasPrefix(name, "-") || strings.ContainsFunc(name, func(r rune) bool {
			return !unicode.In(r, unicode.L, unicode.N, unicode.M) && !strings.ContainsRune("-_.:/=+@", r)
		}) {
			name = item["id"].Text()
		}
		names[name] = true
	}
	return withPrefix(slices.Sorted(maps.Keys(names)), typed)
}
