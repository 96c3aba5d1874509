// Places indexes rows by (county, city, locality), and pages through all the
// localities of one city.
package main

import (
	"fmt"
	"log"

	"github.com/fpbtree/fpbtree/index"
)

// Place is a key of three columns, compared in that order.
type Place struct {
	County   string `index:"collate=en-GB"`
	City     string
	Locality string
}

const pageSize = 3

func main() {
	postcodes, err := index.Open(index.Options[Place, string]{})
	if err != nil {
		log.Fatal(err)
	}
	for place, postcode := range map[Place]string{
		{"Devon", "Exeter", "Alphington"}:           "EX2",
		{"Devon", "Exeter", "Exwick"}:               "EX4",
		{"Devon", "Exeter", "Heavitree"}:            "EX1",
		{"Devon", "Exeter", "Pinhoe"}:               "EX4",
		{"Devon", "Exeter", "Topsham"}:              "EX3",
		{"Devon", "Plymouth", "Devonport"}:          "PL1",
		{"Oxfordshire", "Oxford", "Cowley"}:         "OX4",
		{"Oxfordshire", "Oxford", "Headington"}:     "OX3",
		{"Cambridgeshire", "Cambridge", "Newnham"}:  "CB3",
		{"Cambridgeshire", "Cambridge", "Arbury"}:   "CB4",
		{"Cambridgeshire", "Ely", "Queen Adelaide"}: "CB7",
	} {
		postcodes.Set(place, postcode)
	}

	exeter := postcodes.Leading(Place{County: "Devon", City: "Exeter"}, 2)
	fmt.Println(exeter.Len(), "localities in Exeter, Devon")

	// A page starts above the last key of the one before, so writes in between
	// make it neither skip nor repeat a row.
	for page, rest := 1, exeter; rest.Len() > 0; page++ {
		fmt.Println("page", page)
		c := rest.Cursor()
		for range pageSize {
			if !c.Next() {
				break
			}
			fmt.Printf("  %-12s %s\n", c.Key().Locality, c.Value())
			rest = exeter.Above(c.Key())
		}
		if err := c.Err(); err != nil {
			log.Fatal(err)
		}
	}
}
