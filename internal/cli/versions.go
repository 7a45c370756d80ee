package cli

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"argosy.example/argosy/internal/api"
	"argosy.example/argosy/internal/api/client"
	"argosy.example/argosy/internal/fleet"
)

// widestMatrix is the most environments that fit across a terminal; with more, each gets a line.
const widestMatrix = 12

func (a *App) versionsCommand() *cobra.Command {
	command := &cobra.Command{
		Use: "versions", Short: "Show what runs where",
		Example: "  argosy versions --differs\n  argosy versions --image log4j-sidecar:2.14\n  argosy versions --group-by service --env shop",
		Args:    cobra.NoArgs,
	}
	output, filter := formatFlag(command), a.filterFlags(command)
	groupBy := command.Flags().String("group-by", "", "a label whose value names the application")
	differs := command.Flags().Bool("differs", false, "only applications whose production differs from their staging")
	return a.watchable(command, func(ctx context.Context, a *App, c *client.Client, _ []string) error {
		matrix, err := c.Versions(ctx, filter, api.VersionOptions{GroupBy: *groupBy, Differs: *differs})
		if err != nil {
			return err
		}
		return a.printVersions(output, &matrix)
	})
}

func (a *App) printVersions(output *format, matrix *api.VersionMatrix) error {
	if output.isJSON() {
		return a.printJSON(matrix)
	}
	if slices.ContainsFunc(matrix.Items, func(row api.VersionRow) bool { return row.Differs }) {
		defer a.notef("* production differs from staging")
	}
	if len(matrix.Environments) > widestMatrix {
		return printTable(a.Out, versionLines(matrix))
	}
	rows := [][]string{{"APPLICATION"}}
	for _, column := range matrix.Environments {
		rows[0] = append(rows[0], column.Cluster+"/"+column.Namespace)
	}
	for _, application := range matrix.Items {
		row := []string{application.Name}
		for _, column := range matrix.Environments {
			var shown []string
			for _, cell := range application.Cells {
				if cell.EnvironmentID == column.ID && !slices.Contains(shown, describeCell(&cell)) {
					shown = append(shown, describeCell(&cell))
				}
			}
			row = append(row, strings.Join(shown, ", "))
		}
		rows = append(rows, row)
	}
	return printTable(a.Out, rows)
}

func versionLines(matrix *api.VersionMatrix) [][]string {
	rows := [][]string{{"APPLICATION", "ENVIRONMENT", "TYPE", "VERSION", "SERVICE", "COMMITS TO STAGING"}}
	for _, application := range matrix.Items {
		for _, cell := range application.Cells {
			rows = append(rows, []string{application.Name, cell.Cluster + "/" + cell.Environment, cell.EnvironmentType, describeCell(&cell), cell.Service.String(), cell.CompareURL})
		}
	}
	return rows
}

func describeCell(cell *api.VersionCell) string {
	version := cmp.Or(fleet.ShortRevision(cell.Version), "not deployed")
	if cell.Differs {
		version += " *"
	}
	return version
}
