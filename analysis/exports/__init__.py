"""What leaves Clarimeter as a file: data, codebook, report, results, definition and a paper's supplement."""
