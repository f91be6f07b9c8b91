// The translator reads a task as JSON, and writes its answers as JSON into a folder.
//
// usage: translator outline | check MODULE FOLDER. The first writes outline.json, and the second N.json for each target.
package main

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"runtime/debug"
	"strconv"
	"time"

	"proofhouse/machine"
	"proofhouse/module"
)

type task struct {
	Tags    []string        `json:"tags"`
	Targets []module.Target `json:"targets"`
	// Patience is in seconds.
	Patience int `json:"patience"`
}

func main() {
	// Most of the memory is the module's, which lasts.
	debug.SetGCPercent(300)
	var asked task
	if err := json.NewDecoder(os.Stdin).Decode(&asked); err != nil {
		log.Fatal(err)
	}
	loaded, fault := module.Load(os.Args[2], asked.Tags)
	switch {
	case fault != nil:
		answer("outline", map[string]any{"Err": fault})
	case os.Args[1] == "outline":
		answer("outline", map[string]any{"Ok": loaded.Outline(asked.Targets)})
	default:
		for at, target := range asked.Targets {
			entry, _ := loaded.Find(target)
			answer(strconv.Itoa(at), machine.Check(loaded, target, entry, time.Duration(asked.Patience)*time.Second))
		}
	}
}

func answer(name string, value any) {
	text, err := json.Marshal(value)
	if err == nil {
		err = os.WriteFile(filepath.Join(os.Args[3], name+".json"), text, 0o644)
	}
	if err != nil {
		log.Fatal(err)
	}
}
