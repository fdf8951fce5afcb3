// Checks checkpoints and proofs from standard input with Go's own transparency-log packages.
package main

import (
	"encoding/json"
	"log"
	"os"
	"strconv"
	"strings"

	"golang.org/x/mod/sumdb/note"
	"golang.org/x/mod/sumdb/tlog"
)

func must(what string, err error) {
	if err != nil {
		log.Fatal(what, ": ", err)
	}
}

func open(text string, key note.Verifier) tlog.Tree {
	opened, err := note.Open([]byte(text), note.VerifierList(key))
	must("signature", err)
	lines := strings.Split(opened.Text, "\n")
	if lines[0] != key.Name() {
		log.Fatal("origin: not the key's name")
	}
	size, err := strconv.ParseInt(lines[1], 10, 64)
	must("size", err)
	root, err := tlog.ParseHash(lines[2])
	must("root", err)
	return tlog.Tree{N: size, Hash: root}
}

func main() {
	var given struct {
		Key, Checkpoint string
		Entries         []struct {
			Index int64
			Leaf  []byte
			Proof tlog.RecordProof
		}
		Earlier []struct {
			Checkpoint string
			Proof      tlog.TreeProof
		}
	}
	must("input", json.NewDecoder(os.Stdin).Decode(&given))
	key, err := note.NewVerifier(given.Key)
	must("key", err)
	tree := open(given.Checkpoint, key)
	for _, it := range given.Entries {
		must("inclusion", tlog.CheckRecord(it.Proof, tree.N, tree.Hash, it.Index, tlog.RecordHash(it.Leaf)))
	}
	for _, it := range given.Earlier {
		old := open(it.Checkpoint, key)
		must("consistency", tlog.CheckTree(it.Proof, tree.N, tree.Hash, old.N, old.Hash))
	}
	os.Stdout.WriteString(strconv.Itoa(len(given.Entries) + len(given.Earlier)))
}
