"""How much a space can express: shattering, growth, sample sizes, teaching sets and mistake bounds."""
