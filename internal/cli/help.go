package cli

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// The headings under which the help lists a command's flags.
const (
	commonGroup  = "What most runs need"
	ownGroup     = "Flags" // of those that are in no other
	inputGroup   = "Input"
	linkGroup    = "Link"
	filterGroup  = "Filter"
	resultsGroup = "Results"
	liveGroup    = "Live"
	adcGroup     = "Converter (ADC)"
)

var groupOrder = []string{commonGroup, ownGroup, inputGroup, linkGroup, filterGroup, resultsGroup, liveGroup, adcGroup}

// groupKey is the annotation that holds a flag's heading.
const groupKey = "group"

// flagGroup puts the flags that are added before end is called under a heading,
// unless they have one by then. Write: defer flagGroup(cmd, heading)().
func flagGroup(cmd *cobra.Command, heading string) (end func()) {
	earlier := map[string]bool{}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) { earlier[flag.Name] = true })
	return func() {
		cmd.Flags().VisitAll(func(flag *pflag.Flag) {
			if !earlier[flag.Name] && flag.Annotations[groupKey] == nil {
				inGroup(cmd, heading, flag.Name)
			}
		})
	}
}

// inGroup puts one flag under a heading.
func inGroup(cmd *cobra.Command, heading, flag string) {
	cobra.CheckErr(cmd.Flags().SetAnnotation(flag, groupKey, []string{heading}))
}

// helpWidth is the column at which a flag's description wraps.
const helpWidth = 110

// leadWith names the few flags that most uses of a command need. Its --help shows
// only those, and "deconv help" starts with them.
func leadWith(cmd *cobra.Command, flags ...string) {
	cmd.Annotations = map[string]string{commonGroup: strings.Join(flags, " ")}
	for _, flag := range flags {
		inGroup(cmd, commonGroup, flag)
	}
}

// groupHelp has a command's help list its flags by heading, each in the order
// that they were named to leadWith, or else added.
func groupHelp(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	cmd.SetUsageFunc(func(cmd *cobra.Command) error {
		w := cmd.OutOrStderr()
		fmt.Fprintf(w, "Usage:\n  %s\n", cmd.UseLine())
		if cmd.HasExample() {
			fmt.Fprintf(w, "\nExamples:\n%s\n", cmd.Example)
		}
		headings := groupOrder
		if cmd.Annotations[commonGroup] != "" && cmd.Flags().Changed("help") {
			headings = groupOrder[:1]
			defer fmt.Fprintf(w, "\nFor every flag, see \"deconv help %s\".\n", cmd.Name())
		}
		for _, heading := range headings {
			group := &pflag.FlagSet{}
			for name := range strings.FieldsSeq(cmd.Annotations[heading]) {
				group.AddFlag(cmd.Flags().Lookup(name))
			}
			cmd.Flags().VisitAll(func(flag *pflag.Flag) {
				if cmp.Or(cmp.Or(flag.Annotations[groupKey]...), ownGroup) == heading && group.Lookup(flag.Name) == nil {
					group.AddFlag(flag)
				}
			})
			if group.HasFlags() {
				fmt.Fprintf(w, "\n%s:\n%s", heading, group.FlagUsagesWrapped(helpWidth))
			}
		}
		return nil
	})
}
