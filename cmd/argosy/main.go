// Command argosy is the control room for a fleet run by Argo CD.
package main

import (
	"os"

	"argosy.example/argosy/internal/cli"
)

func main() {
	os.Exit(cli.Main())
}
