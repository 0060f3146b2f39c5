"""The six baselines of OGBench (Park, Frans, Eysenbach and Levine, 2024), in the form that it gives them."""
