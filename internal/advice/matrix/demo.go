package matrix

// Demo returns the worked example: a complete decision with no id or times.
func Demo() *Decision {
	row := func(cost, scalability, familiarity Cell) map[string]Cell {
		return map[string]Cell{"cost": cost, "scalability": scalability, "team-familiarity": familiarity}
	}
	return &Decision{
		SchemaVersion: SchemaVersion,
		Question:      "Which database should we use for the new SaaS backend?",
		Options:       []string{"Postgres", "MongoDB", "DynamoDB"},
		Criteria:      []Criterion{{"cost", 0.5, false}, {"scalability", 0.3, true}, {"team-familiarity", 0.2, true}},
		Scores: map[string]map[string]Cell{
			"Postgres": row(
				Cell{3, "A small managed instance has a flat monthly price"},
				Cell{6, "Replicas carry reads a long way, but we would shard writes by hand"},
				Cell{9, "The whole team has operated it"}),
			"MongoDB": row(
				Cell{5, "Affordable until we need a cluster of our own"},
				Cell{7, "Shards by itself once the key is chosen well"},
				Cell{5, "A few of us have shipped with it"}),
			"DynamoDB": row(
				Cell{6, "Billed by the request, and we read far more than we write"},
				Cell{10, "Capacity is the provider's problem"},
				Cell{4, "Its data modelling is new to nearly everyone"}),
		},
	}
}
