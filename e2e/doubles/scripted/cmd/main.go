// The scripted agent as a program, for tests. With the arguments `site ADDRESS`, it is a web server that such an agent might start.
package main

import (
	"log"
	"os"

	"switchboard/e2e/doubles/scripted"
	"switchboard/e2e/doubles/site"
)

func main() {
	if len(os.Args) == 3 && os.Args[1] == "site" {
		log.Fatal(site.Serve(os.Args[2]))
	}
	scripted.Serve()
}
