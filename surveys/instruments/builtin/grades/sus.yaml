source: Sauro and Lewis's curved grading scale
average: 68
lowest_scores: {A+: 84.1, A: 80.8, A−: 78.9, B+: 77.2, B: 74.1, B−: 72.6, C+: 71.1, C: 65.0, C−: 62.7, D: 51.7, F: 0}
