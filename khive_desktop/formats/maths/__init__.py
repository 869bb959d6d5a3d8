"""Sets LaTeX formulas as drawings."""
