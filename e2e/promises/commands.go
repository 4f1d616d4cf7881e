package promises

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"drover/handlers/cli"
)

func ofCommands() List {
	l := List{}
	l.addCommand(cli.Commands(cli.Servers{}))
	return l
}

func (l List) addCommand(cmd *cobra.Command) {
	name := cmd.CommandPath()
	l[name] = Promise{Form: "a command"}
	for _, alias := range cmd.Aliases {
		l[parent(name)+" "+alias] = Promise{Form: "a command"}
	}
	for n := range 4 {
		if cmd.Runnable() && !cmd.HasSubCommands() && cmd.ValidateArgs(slices.Repeat([]string{"x"}, n)) == nil {
			l[fmt.Sprintf("%s (%d)", name, n)] = Promise{Form: "a number of arguments"}
		}
	}
	add := func(f *pflag.Flag) {
		l[name+" --"+f.Name] = Promise{f.Value.Type(), f.Annotations[cobra.BashCompOneRequiredFlag] != nil}
		if f.Shorthand != "" {
			l[name+" -"+f.Shorthand] = Promise{Form: "--" + f.Name}
		}
	}
	cmd.LocalFlags().VisitAll(add)
	cmd.InheritedFlags().VisitAll(add)
	for _, sub := range cmd.Commands() {
		l.addCommand(sub)
	}
}
